import { requestView } from '../../shared/contracts/fleet.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { fleetUsage, laneView } from '../../shared/contracts/lanes.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { describeLanes, describeLaneUsage, describeUses, toLedgerCsv } from '../output/describe-usage.ts'
import { print, printJson } from '../output/terminal.ts'

export const usage = (flags: CommonFlags & { csv?: boolean; since?: Date }) =>
  withServer(flags, async ({ client, isLive }) => {
    const query = flags.since ? `?since=${flags.since.toISOString()}` : ''
    if (flags.csv) {
      print(toLedgerCsv(await client.list(`/fleet/requests${query}`, requestView)))
      return 0
    }
    const spent = await client.get(`/fleet/usage${query}`, fleetUsage)
    if (flags.json) {
      printJson(spent)
      return 0
    }
    const { costUsd, costCeilingUsd } = spent.today
    const lanes = isLive ? (await client.get('/fleet/lanes?limit=1000', pageOf(laneView))).items : []
    const parts = [
      lanes.length > 0 && describeLanes(lanes),
      spent.items.length > 0 ? describeLaneUsage(spent) : 'There have been no model requests.',
      spent.items.length > 0 && describeUses(spent.total),
      `Today (UTC): ${formatUsd(costUsd)} of ${formatUsd(costCeilingUsd)}.`,
    ]
    print(parts.filter(Boolean).join('\n\n'))
    return 0
  })
