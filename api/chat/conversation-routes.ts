import { z } from 'zod'
import { createConversation, getConversation, listConversations } from '../../db/chat/conversations.ts'
import { getMessage, listMessages } from '../../db/chat/messages.ts'
import { askToCancelReply, retryReply, startReply } from '../../db/chat/replies.ts'
import { asOfNow } from '../../db/events/read-events.ts'
import { conversation, conversationWithMessages, message } from '../../shared/contracts/chat.ts'
import { MAX_PROMPT_LENGTH } from '../../shared/contracts/dispatch-request.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { filledText, strictObject } from '../../shared/contracts/parse.ts'
import { pause } from '../../shared/runtime/timing.ts'
import type { Gateway } from '../gateway/gateway.ts'
import type { ApiContext, App } from '../http/context.ts'
import { streamEvents } from '../http/event-stream.ts'
import { route } from '../http/route.ts'
import { streamReply } from './stream-reply.ts'

export function conversationRoutes(
  app: App,
  api: ApiContext,
  gateway: Gateway,
  inBackground: (work: Promise<void>) => void,
): void {
  const { store } = api
  const { db } = store

  route(
    app,
    'GET /chat/conversations',
    { summary: 'Conversations, newest first', query: pageRequest, returns: pageOf(conversation) },
    ({ query }) => listConversations(db, query),
  )

  route(
    app,
    'POST /chat/conversations',
    {
      summary: 'Start a conversation',
      body: strictObject({ title: filledText(300).optional() }),
      returns: conversation,
      status: 201,
    },
    ({ body }) => createConversation(db, body.title),
  )

  route(
    app,
    'GET /chat/conversations/:id',
    { summary: 'A conversation and its messages', returns: conversationWithMessages },
    ({ id }) =>
      asOfNow(db, id, async (db) => ({
        ...(await getConversation(db, id)),
        messages: await listMessages(db, id),
      })),
  )

  route(
    app,
    'GET /chat/conversations/:id/events',
    { summary: "A conversation's messages and its dispatches' lifecycle", returns: 'text/event-stream' },
    async ({ c, id }) => {
      await getConversation(db, id)
      return streamEvents(api, c, { conversationId: id, scope: { conversationId: id } })
    },
  )

  route(
    app,
    'POST /chat/conversations/:id/messages',
    {
      summary: "Send a message; the reply streams on the conversation's events",
      body: strictObject({ id: z.uuid().optional(), content: filledText(MAX_PROMPT_LENGTH) }),
      returns: z.object({ id: z.uuid(), replyId: z.uuid() }),
      status: 202,
    },
    async ({ id, body }) => {
      const { transcript, ...ids } = await startReply(store, id, body)
      if (transcript) {
        inBackground(streamReply(api, gateway, { id: ids.replyId, conversationId: id }, transcript))
      }
      return ids
    },
  )

  route(
    app,
    'POST /chat/messages/:id/retry',
    {
      summary: "Ask again for a conversation's last reply",
      returns: z.object({ replyId: z.uuid() }),
      status: 202,
    },
    async ({ id }) => {
      const { reply, transcript } = await retryReply(store, id)
      inBackground(streamReply(api, gateway, reply, transcript))
      return { replyId: reply.id }
    },
  )

  route(
    app,
    'POST /chat/messages/:id/cancel',
    { summary: 'Stop a reply and keep what it has said', returns: message, status: 202 },
    async ({ id }) => {
      await askToCancelReply(db, id)
      // The reply usually ends within a moment, and the caller can then send the next message at once.
      const patience = AbortSignal.timeout(3000)
      while (!patience.aborted && (await getMessage(db, id)).state === 'streaming') await pause(50)
      return getMessage(db, id)
    },
  )
}
