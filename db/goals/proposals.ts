import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { and, desc, eq, lt, type SQL } from 'drizzle-orm'
import type { IssueDraft, Proposal, ProposalChange } from '../../shared/contracts/goals.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { notFound, OxfleetError } from '../../shared/errors/errors.ts'
import { goals, type ProposalRow, proposals } from '../schema/index.ts'
import { type Change, change, takeTurn } from '../store/change.ts'
import { toPage } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'

export async function addProposals(
  { tx }: Change,
  from: { goalId: string; dispatchId: string },
  drafts: readonly IssueDraft[],
) {
  for (const draft of drafts)
    await tx.insert(proposals).values({ id: randomUUID(), state: 'proposed', ...from, ...draft })
}

/** Newest first. */
export function listProposals(
  db: Db,
  query: PageRequest & Partial<Pick<Proposal, 'goalId' | 'state'>>,
): Promise<Page<Proposal>> {
  const { cursor, goalId, state } = query
  const where = and(
    cursor === undefined ? undefined : lt(proposals.serial, cursor),
    goalId === undefined ? undefined : eq(proposals.goalId, goalId),
    state && eq(proposals.state, state),
  )
  return readProposals(db, where, query)
}

export async function getProposal(db: Db, id: string): Promise<Proposal> {
  const [proposal] = (await readProposals(db, eq(proposals.id, id), { limit: 1 })).items
  if (!proposal) throw notFound('proposal', id)
  return proposal
}

async function readProposals(db: Db, where: SQL | undefined, page: PageRequest): Promise<Page<Proposal>> {
  const rows = await db
    .select({ row: proposals, repository: goals.repository })
    .from(proposals)
    .innerJoin(goals, eq(goals.id, proposals.goalId))
    .where(where)
    .orderBy(desc(proposals.serial))
    .limit(page.limit + 1)
  return toPage(
    rows,
    page,
    ({ row }) => row.serial,
    ({ row: { serial, createdAt, ...row }, repository }) => ({
      ...row,
      repository,
      createdAt: createdAt.toISOString(),
    }),
  )
}

export async function updateProposal({ tx }: Change, id: string, patch: Partial<ProposalRow>): Promise<void> {
  await tx.update(proposals).set(patch).where(eq(proposals.id, id))
}

/** The operator's word on a proposal. `proposed` only edits it. Saying the same again changes nothing. */
export function decideProposal(
  store: Store,
  id: string,
  state: 'proposed' | 'approved' | 'rejected',
  edits: ProposalChange = {},
): Promise<Proposal> {
  return change(store, [], async (change) => {
    await takeTurn(change, `proposal ${id}`)
    const before = await getProposal(change.tx, id)
    if (before.state !== 'proposed') {
      const isSame = state === (before.state === 'created' ? 'approved' : before.state)
      if (isSame && isDeepStrictEqual({ ...before, ...edits }, before)) return before
      throw new OxfleetError('proposal_decided', `The proposal is already ${before.state}.`)
    }
    await updateProposal(change, id, { ...edits, state, error: null })
    if (state === 'approved') await requestSync(change, 'proposals', id, { afresh: true })
    return getProposal(change.tx, id)
  })
}
