import { auditReport } from '../../shared/contracts/fleet.ts'
import { count } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { show } from '../output/terminal.ts'

export const verify = (flags: CommonFlags) =>
  withServer(flags, async ({ client }) => {
    const report = await client.get('/fleet/audit', auditReport)
    const { events, dispatches, children, pruned, differences } = report
    const scope = `${count(dispatches, 'dispatch', 'dispatches')} and ${count(children, 'child', 'children')}`
    const left = pruned > 0 ? ` Retention has taken the journal of ${pruned} more.` : ''
    const verdict = `Replayed ${count(events, 'event')} against ${scope}: ${count(differences.length, 'difference')}.${left}`
    show(flags, report, [...differences.map(({ id, message }) => `${id}: ${message}`), verdict].join('\n'))
    return differences.length === 0 ? 0 : 1
  })
