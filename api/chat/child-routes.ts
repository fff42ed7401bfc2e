import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { findCheckpoint, followHead, readBundle, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { findLatestPacket } from '../../db/leases/seal-packet.ts'
import { steerChild } from '../../db/leases/steering.ts'
import { listRequests } from '../../db/ledger/list-requests.ts'
import { answerChild, approveChild, cancelChild } from '../../db/lifecycle/orders.ts'
import { findPublication } from '../../db/pull-requests/publications.ts'
import { getChild } from '../../db/receipts/read-children.ts'
import { readComputer } from '../../db/receipts/read-computer.ts'
import { wasPruned } from '../../db/retention/prune-dispatches.ts'
import type { CheckpointRow, ChildRow } from '../../db/schema/index.ts'
import { dismissChild } from '../../db/stats/dismiss.ts'
import { changeChild } from '../../db/store/change.ts'
import { getChildRow, getTask } from '../../db/store/rows.ts'
import { harnessOf } from '../../shared/config/profiles.ts'
import { changes } from '../../shared/contracts/changes.ts'
import { computer } from '../../shared/contracts/computer.ts'
import { steering } from '../../shared/contracts/events.ts'
import { requestView } from '../../shared/contracts/fleet.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { taskView } from '../../shared/contracts/overview.ts'
import { sealedPacket } from '../../shared/contracts/packet.ts'
import { filledText, strictObject } from '../../shared/contracts/parse.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { childReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { SETTLED_NOTICE } from '../../shared/lifecycle/settled.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import type { ApiContext, App } from '../http/context.ts'
import { streamEvents } from '../http/event-stream.ts'
import { actingFor } from '../http/people.ts'
import { route } from '../http/route.ts'
import { sendBytes } from '../http/send-stream.ts'
import { readChanges, streamDiff } from './read-changes.ts'

const message = strictObject({ id: z.uuid().optional(), content: filledText(100_000) })

export function childRoutes(app: App, api: ApiContext): void {
  const { store, mirrors, config } = api
  const { db } = store

  async function readWork<T>(id: string, read: (work: CheckpointRow) => Promise<T>): Promise<T> {
    const { dispatchId, isPruned } = await getChildRow(db, id)
    const head = await findCheckpoint(db, id)
    if (head) return followHead(db, head, read)
    if (isPruned) throw new OxfleetError('no_work', SETTLED_NOTICE)
    const message = (await wasPruned(db, dispatchId, 'checkpoints'))
      ? "Its dispatch's checkpoints have been removed, as retention.checkpointDays says."
      : 'This child has stored no work.'
    throw new OxfleetError('no_work', message)
  }

  const isSteerable = ({ profile, forPeers }: ChildRow) => !forPeers && harnessOf(config, profile).isSteerable

  route(app, 'GET /chat/children/:id', {
    summary: 'The child receipt',
    returns: childReceipt,
    handle: ({ id }) => getChild(db, id),
  })

  route(app, 'GET /chat/children/:id/computer', {
    summary: "The child's computer, with a receipt for each operation on it",
    returns: computer,
    handle: ({ id }) => readComputer(db, id),
  })

  route(app, 'GET /chat/children/:id/diff', {
    summary: "The child's own changes, as of its last checkpoint",
    returns: 'text/plain',
    handle: ({ id }) =>
      readWork(id, async (work) =>
        streamDiff(await restoreWork(db, mirrors, work), work.manifest, '--binary'),
      ),
  })

  route(app, 'GET /chat/children/:id/changes', {
    summary: 'The same for each file, with its name and its kind, as far as a page can show it',
    returns: changes,
    handle: ({ id }) =>
      readWork(id, async (work) => readChanges(await restoreWork(db, mirrors, work), work.manifest)),
  })

  route(app, 'GET /chat/children/:id/bundle', {
    summary: "The child's last checkpoint as a git bundle",
    returns: 'application/x-git-bundle',
    handle: async ({ id }) => {
      const bundle = await readWork(id, (work) => readBundle(db, mirrors, work))
      return sendBytes(bundle, { 'content-type': 'application/x-git-bundle' })
    },
  })

  route(app, 'GET /chat/children/:id/requests', {
    summary: "The child's model requests",
    query: pageRequest,
    returns: pageOf(requestView),
    handle: async ({ id, query }) => listRequests(db, { ...query, childId: (await getChildRow(db, id)).id }),
  })

  route(app, 'GET /chat/children/:id/events', {
    summary: "One child's part of its dispatch's events",
    returns: 'text/event-stream',
    handle: async ({ c, id }) => {
      const { conversationId, dispatchId } = await getChildRow(db, id)
      const hasEnded = async () =>
        isFinal((await getChildRow(db, id)).state) && (await findPublication(db, id))?.state !== 'pending'
      return streamEvents(api, c, { conversationId, scope: { dispatchId, childId: id }, hasEnded })
    },
  })

  route(app, 'GET /chat/children/:id/task', {
    summary: 'What the child was asked to do',
    returns: taskView,
    handle: async ({ id }) => {
      const child = await getChildRow(db, id)
      return { ...(await getTask(db, id)), profile: child.profile, isSteerable: isSteerable(child) }
    },
  })

  route(app, 'POST /chat/children/:id/messages', {
    summary: "Steer a child's harness; its next model request carries the message",
    body: message,
    returns: steering,
    status: 202,
    handle: async ({ c, id, body }) => {
      const [{ store }, child] = [actingFor(api, c), await getChildRow(db, id)]
      const message = { id: body.id ?? randomUUID(), content: body.content }
      if (child.phase === 'needs-answer') return answerChild(store, id, message).then(() => message)
      if (child.pendingResult)
        throw new OxfleetError(
          'not_steerable',
          'Its harness has finished. Send the work back to have it changed.',
        )
      if (isSteerable(child)) return changeChild(store, id, (change, now) => steerChild(change, now, message))
      throw new OxfleetError('not_steerable', 'A command or a peer takes no messages while it works.')
    },
  })

  route(app, 'GET /chat/children/:id/packet', {
    summary: "The packet of the child's latest lease",
    returns: sealedPacket,
    handle: async ({ id }) => {
      const packet = await findLatestPacket(db, (await getChildRow(db, id)).id)
      if (!packet) throw new OxfleetError('no_packet', 'This child has not been launched.')
      return { packet, packetDigest: digestOfJson(packet) }
    },
  })

  route(app, 'POST /chat/children/:id/approve', {
    summary: 'Let a production action start',
    returns: childReceipt,
    handle: async ({ c, id }) => {
      await approveChild(actingFor(api, c).store, id)
      return getChild(db, id)
    },
  })

  route(app, 'POST /chat/children/:id/answer', {
    summary: "Answer a child's question",
    body: message.extend({ question: z.string().optional() }),
    returns: childReceipt,
    handle: async ({ c, id, body }) => {
      await answerChild(actingFor(api, c).store, id, body)
      return getChild(db, id)
    },
  })

  route(app, 'POST /chat/children/:id/dismiss', {
    summary: 'Take a failure, or a result with no branch, off the report',
    returns: childReceipt,
    handle: ({ id }) => dismissChild(store, id).then(() => getChild(db, id)),
  })

  route(app, 'POST /chat/children/:id/cancel', {
    summary: 'Stop one child',
    returns: childReceipt,
    status: 202,
    handle: async ({ c, id }) => {
      await cancelChild(actingFor(api, c).store, id)
      return getChild(db, id)
    },
  })
}
