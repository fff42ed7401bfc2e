import { z } from 'zod'
import {
  changeConversation,
  createConversation,
  getConversation,
  listConversations,
} from '../../db/chat/conversations.ts'
import { getMessage, listMessages } from '../../db/chat/messages.ts'
import {
  askToCancelReply,
  extendReply,
  finishReply,
  INTERRUPTED,
  type Reply,
  retryReply,
  showFailedTries,
  startReply,
} from '../../db/chat/replies.ts'
import { asOfNow } from '../../db/events/read-events.ts'
import { findNamed, search } from '../../db/receipts/search.ts'
import type { Message, Snapshot } from '../../shared/contracts/chat.ts'
import { conversation, conversationWithMessages, message } from '../../shared/contracts/chat.ts'
import { MAX_PROMPT_LENGTH } from '../../shared/contracts/dispatch-request.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { filledText, strictObject } from '../../shared/contracts/parse.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { found } from '../../shared/contracts/search.ts'
import { describeUnfinished, type PlainConversation } from '../../shared/contracts/wires.ts'
import { Bell, pause } from '../../shared/runtime/timing.ts'
import { withoutNul } from '../../shared/text/text.ts'
import { toSession } from '../gateway/caller.ts'
import type { Gateway } from '../gateway/gateway.ts'
import type { ApiContext, App } from '../http/context.ts'
import { streamEvents } from '../http/event-stream.ts'
import { toOxfleetError } from '../http/problems.ts'
import { route } from '../http/route.ts'
import { describeWork } from './describe-work.ts'

export function conversationRoutes(
  app: App,
  api: ApiContext,
  gateway: Gateway,
  inBackground: (work: Promise<void>) => void,
): void {
  const { store } = api
  const { db } = store

  route(app, 'GET /chat/conversations', {
    summary: 'Conversations, or the `archived` ones, with the latest activity first',
    query: pageRequest.extend({ archived: z.stringbool().default(false) }),
    returns: pageOf(conversation),
    handle: ({ query }) => listConversations(db, query),
  })

  route(app, 'POST /chat/conversations', {
    summary: 'Start a conversation',
    body: strictObject({ title: filledText(300).optional() }),
    returns: conversation,
    status: 201,
    handle: ({ body }) => createConversation(db, body.title),
  })

  route(app, 'GET /chat/conversations/:id', {
    summary: 'A conversation and its messages',
    returns: conversationWithMessages,
    handle: ({ id }) =>
      asOfNow(db, id, async (db) => ({
        ...(await getConversation(db, id)),
        messages: await listMessages(db, id),
      })),
  })

  route(app, 'PATCH /chat/conversations/:id', {
    summary: 'Rename or archive a conversation',
    body: strictObject({ title: filledText(300).optional(), isArchived: z.boolean().optional() }),
    returns: conversation,
    handle: ({ id, body }) => changeConversation(db, id, body),
  })

  route(app, 'GET /chat/search', {
    summary: 'The latest conversations, dispatches and tasks that hold some words',
    query: z.object({ q: filledText(200) }),
    returns: found,
    handle: async ({ query }) => ({ items: await search(db, query.q) }),
  })

  route(app, 'GET /chat/ids', {
    summary: "What the start of an id, or a task's id, may stand for",
    query: z.object({ name: filledText(300) }),
    returns: found,
    handle: async ({ query }) => ({ items: await findNamed(db, query.name) }),
  })

  route(app, 'GET /chat/conversations/:id/events', {
    summary: "A conversation's messages and its dispatches' lifecycle",
    returns: 'text/event-stream',
    handle: async ({ c, id }) => {
      await getConversation(db, id)
      return streamEvents(api, c, { conversationId: id, scope: { conversationId: id } })
    },
  })

  route(app, 'POST /chat/conversations/:id/messages', {
    summary: "Send a message; the reply streams on the conversation's events",
    body: strictObject({ id: z.uuid().optional(), content: filledText(MAX_PROMPT_LENGTH) }),
    returns: z.object({ id: z.uuid(), replyId: z.uuid() }),
    status: 202,
    handle: async ({ id, body }) => {
      const { transcript, ...ids } = await startReply(store, id, body)
      if (transcript) {
        inBackground(streamReply(api, gateway, { id: ids.replyId, conversationId: id }, transcript))
      }
      return ids
    },
  })

  route(app, 'POST /chat/messages/:id/retry', {
    summary: "Ask again for a conversation's last reply",
    returns: z.object({ replyId: z.uuid() }),
    status: 202,
    handle: async ({ id }) => {
      const { reply, transcript } = await retryReply(store, id)
      inBackground(streamReply(api, gateway, reply, transcript))
      return { replyId: reply.id }
    },
  })

  route(app, 'POST /chat/messages/:id/cancel', {
    summary: 'Stop a reply and keep what it has said',
    returns: message,
    status: 202,
    handle: async ({ id }) => {
      await askToCancelReply(db, id)
      // The reply usually ends within a moment, and the caller can then send the next message at once.
      const patience = AbortSignal.timeout(3000)
      while (!patience.aborted && (await getMessage(db, id)).state === 'streaming') await pause(50)
      return getMessage(db, id)
    },
  })
}

const WRITE_EVERY_MS = 40
/** A reply with nothing new still writes this often, which is how it learns of a cancel. */
const CHECK_EVERY_MS = 250

/** Streams one model reply into its message. It goes on whether or not anybody is reading. */
async function streamReply(
  api: ApiContext,
  gateway: Gateway,
  reply: Reply,
  transcript: Snapshot['messages'],
) {
  const { store, stopping, log } = api
  const hangUp = new AbortController()
  const news = new Bell()
  let unwritten = ''
  let end: Pick<Message, 'state' | 'error'> | undefined

  const onText = (text: string) => {
    unwritten += withoutNul(text)
    news.ring()
  }
  const caller = { reply, isOurs: true, session: toSession(reply.conversationId) }
  const completion = describeWork(store.db, reply.conversationId)
    .then((content) => {
      // It changes, so it goes last but for the message, where it spoils least of a provider's cache.
      const told = content ? transcript.toSpliced(-1, 0, { role: 'fleet', content }) : transcript
      const hooks = { onText, onFailed: () => showFailedTries(store, reply) }
      return gateway.ask(caller, toConversation(told), hooks, hangUp.signal)
    })
    .then(
      (ending) => {
        const how = describeUnfinished(ending)
        const error: Failure | null = how ? { code: 'reply_unfinished', message: `The reply ${how}.` } : null
        end ??= { state: error ? 'failed' : 'completed', error }
      },
      (thrown) => {
        if (end) return
        const { code, message } = toOxfleetError(thrown, log)
        end = { state: 'failed', error: { code, message } }
      },
    )
    .finally(news.ring)

  try {
    while (!end) {
      await pause(WRITE_EVERY_MS)
      await news.wait(CHECK_EVERY_MS, stopping)
      // Half of a surrogate pair waits for the other, or Postgres would store a replacement character.
      const text = unwritten.replace(/[\ud800-\udbff]$/, '')
      unwritten = unwritten.slice(text.length)
      if (!(await extendReply(store, reply, text))) end ??= { state: 'cancelled', error: null }
      if (stopping.aborted) end ??= { state: 'failed', error: INTERRUPTED }
    }
  } finally {
    end ??= { state: 'failed', error: INTERRUPTED }
    hangUp.abort()
    await completion
  }
  if (unwritten) await extendReply(store, reply, unwritten)
  await finishReply(store, reply, end)
}

/** A reply that failed leaves two of the user's turns in a row, which strict chat templates refuse. */
function toConversation(transcript: Snapshot['messages']): PlainConversation {
  const turns: PlainConversation['turns'] = []
  for (const { role: speaker, content } of transcript) {
    const role = speaker === 'assistant' ? speaker : 'user'
    const last = turns.at(-1)
    if (last?.role === role) last.content += `\n\n${content}`
    else turns.push({ role, content })
  }
  return { turns }
}
