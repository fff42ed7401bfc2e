import { extendReply, finishReply, INTERRUPTED, type Reply } from '../../db/chat/replies.ts'
import type { Message, Snapshot } from '../../shared/contracts/chat.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { describeUnfinished, type PlainConversation } from '../../shared/contracts/wires.ts'
import { Bell, pause } from '../../shared/runtime/timing.ts'
import { withoutNul } from '../../shared/text/text.ts'
import { toSession } from '../gateway/caller.ts'
import type { Gateway } from '../gateway/gateway.ts'
import type { ApiContext } from '../http/context.ts'
import { toOxfleetError } from '../http/problems.ts'

const WRITE_EVERY_MS = 40
/** A reply with nothing new still writes this often, which is how it learns of a cancel. */
const CHECK_EVERY_MS = 250

/** Streams one model reply into its message. It goes on whether or not anybody is reading. */
export async function streamReply(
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
  const completion = gateway
    .ask(caller, toConversation(transcript), onText, hangUp.signal)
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
