import type { z } from 'zod'
import { breakReceipt, claimView } from '../../shared/contracts/claims.ts'
import { type Proposal, proposal } from '../../shared/contracts/goals.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import type { Connection } from '../fleet/connect.ts'
import { withServer } from '../fleet/connect.ts'
import { findForgeRepository } from '../input/find-repository.ts'
import type { CommonFlags } from '../input/settings.ts'
import { indent, listing, notify, print, printJson, show, tableOfFacts } from '../output/terminal.ts'
import { findById } from './find-receipt.ts'

const PATIENCE_MS = 30_000

/** Reads `path` until the forge role has done what it was told, and says so if that takes too long. */
async function awaitErrand<Errand extends { error: Failure | null }>(
  { client, isLive, signal }: Connection,
  path: string,
  shape: z.ZodType<Errand>,
  hasEnded: (errand: Errand) => boolean,
): Promise<Errand> {
  const until = Date.now() + PATIENCE_MS
  for (;;) {
    const errand = await client.get(path, shape)
    if (hasEnded(errand)) return errand
    if (Date.now() > until || signal.aborted) {
      const rest = isLive
        ? 'The server goes on trying.'
        : 'It is tried again at the next start of the server.'
      notify(`${errand.error?.message ?? 'It is not done yet.'} ${rest}`)
      return errand
    }
    await pause(100, signal)
  }
}

export async function claims(flags: CommonFlags & { repo?: string; break?: number }): Promise<number> {
  const repository = await findForgeRepository(flags.repo)
  const issue = flags.break
  return withServer({ ...flags, mayBeFirst: true, runsErrands: issue !== undefined }, async (connection) => {
    const { client } = connection
    if (issue !== undefined) {
      const { id } = await client.send('POST', '/fleet/claims/breaks', { repository, issue }, breakReceipt)
      const path = `/fleet/claims/breaks/${id}`
      const ended = await awaitErrand(connection, path, breakReceipt, ({ isDone }) => isDone)
      if (ended.isDone && ended.error) throw new OxfleetError(ended.error.code, ended.error.message)
      if (flags.json) printJson(ended)
      else if (ended.isDone)
        print(
          `The claim on issue #${issue} is broken. It can be taken again, even if it has an open pull request.`,
        )
      return ended.isDone ? 0 : 1
    }
    const items = await client.list(`/fleet/claims?repository=${encodeURIComponent(repository)}`, claimView)
    const rows = items.map(({ issue, claimedAt, isOwn, dispatchId }) => [
      `#${issue}`,
      claimedAt.replace(/\.\d+/, ''),
      isOwn ? 'this installation' : 'another',
      dispatchId ?? '',
    ])
    return show(
      flags,
      { items },
      listing(['ISSUE', 'CLAIMED', 'BY', 'DISPATCH'], rows, 'No issue is claimed.'),
    )
  })
}

interface Flags extends CommonFlags {
  approve?: boolean
  reject?: boolean
  title?: string
  body?: string
  label?: string[]
}

function describeProposal({ id, state, repository, title, body, labels, issue, error }: Proposal): string {
  const facts = tableOfFacts({
    Proposal: id,
    State: state,
    Repository: repository,
    Labels: labels.join(', '),
    Issue: issue?.url,
    Error: error?.message,
  })
  return `${facts}\n\n${oneLine(title)}\n${indent(body)}`
}

export function proposals(id: string | undefined, flags: Flags): Promise<number> {
  const { approve, reject, title, body, label: labels } = flags
  const isEdited = [title, body, labels].some((value) => value !== undefined)
  if (id === undefined && (approve || reject || isEdited))
    throw new OxfleetError('bad_usage', 'Name the proposal by its id.')
  if (reject && (approve || isEdited))
    throw new OxfleetError('bad_usage', '--reject goes with no other change.')
  return withServer({ ...flags, runsErrands: approve }, async (connection) => {
    const { client } = connection
    const items = await client.list('/proposals', proposal)
    if (id === undefined) {
      const rows = items.map(({ id, state, title, issue }) => [
        id,
        state,
        clip(oneLine(title), 80),
        issue?.url ?? '',
      ])
      return show(
        flags,
        { items },
        listing(['PROPOSAL', 'STATE', 'TITLE', 'ISSUE'], rows, 'There are no proposals.'),
      )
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
  })
}
