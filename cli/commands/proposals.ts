import { type Proposal, proposal } from '../../shared/contracts/goals.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { indent, print, printJson, show, table } from '../output/terminal.ts'
import { awaitErrand } from './await-errand.ts'
import { findById } from './find-receipt.ts'

interface Flags extends CommonFlags {
  approve?: boolean
  reject?: boolean
  title?: string
  body?: string
  label?: string[]
  json?: boolean
}

function describeProposal({ id, state, repository, title, body, labels, issue, error }: Proposal): string {
  const facts = Object.entries({
    Proposal: id,
    State: state,
    Repository: repository,
    Labels: labels.join(', '),
    Issue: issue?.url,
    Error: error?.message,
  }).flatMap(([name, value]) => (value ? [[name, value]] : []))
  return `${table(facts)}\n\n${oneLine(title)}\n${indent(body)}`
}

export function proposals(id: string | undefined, flags: Flags): Promise<number> {
  const { approve, reject, title, body, label: labels } = flags
  const isEdited = [title, body, labels].some((value) => value !== undefined)
  if (id === undefined && (approve || reject || isEdited))
    throw new OxfleetError('bad_usage', 'Name the proposal by its id.')
  if (reject && (approve || isEdited))
    throw new OxfleetError('bad_usage', '--reject goes with no other change.')
  return withServer(
    flags,
    async (connection) => {
      const { client } = connection
      const items = await client.list('/proposals', proposal)
      if (id === undefined) {
        const rows = items.map(({ id, state, title, issue }) => [
          id,
          state,
          clip(oneLine(title), 80),
          issue?.url ?? '',
        ])
        if (flags.json) printJson({ items })
        else
          print(
            rows.length > 0
              ? table([['PROPOSAL', 'STATE', 'TITLE', 'ISSUE'], ...rows])
              : 'There are no proposals.',
          )
        return 0
      }
      let found = findById(items, id, 'proposal')
      const path = `/proposals/${found.id}`
      if (approve) {
        await client.send('POST', `${path}/approve`, { title, body, labels }, proposal)
        found = await awaitErrand(connection, path, proposal, ({ state }) => state !== 'approved')
      } else if (reject) found = await client.send('POST', `${path}/reject`, {}, proposal)
      else if (isEdited) found = await client.send('PATCH', path, { title, body, labels }, proposal)
      show(flags, found, describeProposal(found))
      return approve && found.state !== 'created' ? 1 : 0
    },
    { runsErrands: approve },
  )
}
