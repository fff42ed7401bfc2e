import { z } from 'zod'
import { acceptDispatch } from '../../db/dispatches/accept-dispatch.ts'
import { giveBack, readPeerLease, renewLease } from '../../db/leases/peer-leases.ts'
import { cancelDispatch } from '../../db/lifecycle/orders.ts'
import { getDispatch } from '../../db/receipts/read-dispatches.ts'
import type { LeaseRow, TokenRow } from '../../db/schema/index.ts'
import { contextRequest } from '../../shared/contracts/agent-context.ts'
import { cancelMode, dispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { pageRequest } from '../../shared/contracts/http.ts'
import { landOrder } from '../../shared/contracts/landing.ts'
import { filledText, strictObject } from '../../shared/contracts/parse.ts'
import { accepting, addedTasks, leaseTerm, peerResult, rejecting } from '../../shared/contracts/peers.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { clip } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'
import { landDispatch } from '../landing/land.ts'
import { getOwnLease } from '../peers/access.ts'
import { readAgentContext } from '../peers/agent-context.ts'
import { claim, listOpenTasks } from '../peers/claim.ts'
import { decide, delegate, openArtifact } from '../peers/coordinate.ts'
import { takeResult } from '../peers/take-result.ts'
import { watchDispatch, watchRequest } from '../peers/watch-dispatch.ts'

export type Offer = <Input>(
  name: string,
  description: string,
  input: z.ZodType<Input>,
  run: (input: Input) => Promise<object | string>,
  isReadOnly?: boolean,
) => { disable(): void }

const DIFF_LENGTH = 100_000
const id = z.guid()

/** Approving a production action is not among them: that takes a person. */
export function offerOperatorTools(offer: Offer, api: ApiContext): void {
  const { store } = api
  offer(
    'dispatch',
    'Starts agents on tasks in a git repository (an absolute path on the server, or a URL). Each task that passes its validate commands becomes a branch. Follow it with status.',
    dispatchRequest.safeExtend({
      idempotencyKey: filledText(255).describe('Any unique text. The same again makes no second dispatch.'),
    }),
    async ({ idempotencyKey, ...request }) =>
      (await acceptDispatch(api, request, { idempotencyKey, requestDigest: digestOfJson(['/mcp', request]) }))
        .receipt,
  )
  offer(
    'cancel',
    'Stops a dispatch and keeps its work. With the mode drain, running children finish.',
    strictObject({ dispatchId: id, mode: cancelMode.default('checkpoint') }),
    async ({ dispatchId, mode }) => {
      await cancelDispatch(store, dispatchId, mode)
      return getDispatch(store.db, dispatchId)
    },
  )
  offer(
    'land',
    "Lands a dispatch's results on their target branch, once they pass validation merged together. Work with a concern about its checks is held for a person. Call it again to see how each stands.",
    landOrder.extend({ dispatchId: id }),
    async ({ dispatchId, ...order }) => ({ items: await landDispatch(api, dispatchId, order) }),
  )
}

export function offerPeerTools(offer: Offer, api: ApiContext, peer: TokenRow, origin: string): void {
  const { store, config } = api
  const { db } = store
  const ofLease = strictObject({ leaseId: id })
  async function onLease(leaseId: string, act?: (lease: LeaseRow) => Promise<void>) {
    const lease = await getOwnLease(db, peer, leaseId)
    await act?.(lease)
    return readPeerLease(db, leaseId)
  }
  offer(
    'list_tasks',
    'Lists the tasks open to peers. You can claim those with no blockedBy.',
    pageRequest,
    (page) => listOpenTasks(db, peer, config, page),
    true,
  )
  offer(
    'claim',
    "Takes a task's lease. Follow its brief and instructions in a clone of your own, renew it before it expires, and end with return_result or release.",
    leaseTerm.extend({ childId: id }),
    (order) => claim(api, { peer, ...order }, origin),
  )
  offer('renew', 'Keeps a lease for longer.', leaseTerm.extend(ofLease.shape), ({ leaseId, ttlSeconds }) =>
    onLease(leaseId, (lease) => renewLease(store, lease, ttlSeconds, config)),
  )
  offer('release', 'Gives a lease back with no result.', ofLease, ({ leaseId }) =>
    onLease(leaseId, (lease) => giveBack(store, lease)),
  )
  offer(
    'return_result',
    'Returns a commit or a report, which ends the lease. The tool lease then tells how it was judged.',
    peerResult.extend(ofLease.shape),
    ({ leaseId, ...result }) => onLease(leaseId, (lease) => takeResult(api, lease, result)),
  )
  offer(
    'lease',
    'Tells how a lease of yours and its result stand.',
    ofLease,
    ({ leaseId }) => onLease(leaseId),
    true,
  )
}

/** The operator may use them on any dispatch, and a peer on one that names it as its coordinator. */
export function offerCoordinatorTools(offer: Offer, api: ApiContext, peer: TokenRow | undefined): void {
  const whose = peer ? 'a dispatch that you coordinate' : 'a dispatch'
  offer(
    'status',
    `Gives the state of ${whose} and of its children. It has ended when finishedAt is set.`,
    watchRequest.extend({ dispatchId: id }),
    async ({ dispatchId, ...query }) => watchDispatch(api, peer, dispatchId, query),
    true,
  )
  offer(
    'delegate',
    `Adds tasks to ${whose} while it is open.`,
    addedTasks.extend({ dispatchId: id }),
    ({ dispatchId, tasks }) => delegate(api, peer, dispatchId, tasks),
  )
  offer(
    'read_artifact',
    `Gives the diff that an artifact token of ${whose} stands for, up to ${DIFF_LENGTH} characters.`,
    strictObject({ artifact: filledText(100) }),
    async ({ artifact }) => {
      const { mirror, args } = await openArtifact(api, peer, artifact)
      return clip(await mirror.git(args), DIFF_LENGTH)
    },
    true,
  )
  offer(
    'accept',
    `Completes a child of ${whose} whose work waits to be accepted.`,
    accepting.extend({ childId: id }),
    ({ childId, ...decided }) => decide(api, peer, childId, decided),
  )
  offer(
    'reject',
    'Turns such work down, with a reason.',
    rejecting.extend({ childId: id }),
    ({ childId, ...decided }) => decide(api, peer, childId, decided),
  )
  offer(
    'agent_context',
    'Gives short guidance, the profiles and peers that can take work, and counts of receipts. Read it before you plan, before you delegate, and after a result.',
    contextRequest,
    (request) => readAgentContext(api, peer, request),
    true,
  )
}
