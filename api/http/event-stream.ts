import type { Context } from 'hono'
import { streamSSE } from 'hono/streaming'
import { readEvents, type StreamScope } from '../../db/events/read-events.ts'
import { findTokenById } from '../../db/hosts/tokens.ts'
import { invalidFields, OxfleetError } from '../../shared/errors/errors.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { Bell, pause } from '../../shared/runtime/timing.ts'
import type { ApiContext, ApiEnv } from './context.ts'
import { PIECE_BYTES } from './send-stream.ts'

export const MAX_STREAMS = 2000
const BATCH = 200
const KEEP_ALIVE_MS = 5000
/** A busy dispatch commits hundreds of times a second, and each reader would query as often. */
const GATHER_MS = 20

interface Source {
  conversationId: string
  scope: StreamScope
  /** Whether all of the scope's events have been written. Without it, the stream never ends. */
  hasEnded?: () => Promise<boolean>
}

/** Reads from Postgres at the reader's own pace, so one that stops reading holds a few small batches. */
export async function streamEvents(api: ApiContext, c: Context<ApiEnv>, source: Source): Promise<Response> {
  const { store, stopping, openStreams, log } = api
  const lastEventId = c.req.header('last-event-id') || '0'
  if (!/^\d{1,15}$/.test(lastEventId)) {
    throw invalidFields('invalid_request', [{ field: 'Last-Event-ID', message: 'is not the id of an event' }])
  }
  const user = c.get('user')
  let after = Number(lastEventId)
  const hasEnded = async () => c.req.query('follow') === 'false' || (await source.hasEnded?.())
  // 204 is how a browser's EventSource is told not to reconnect.
  if (
    (await hasEnded()) &&
    !(await readEvents(store.db, source.scope, after, { limit: 1, bytes: 1 })).hasMore
  ) {
    return c.body(null, 204)
  }

  if (openStreams.size >= MAX_STREAMS) {
    const message = `This API instance has ${MAX_STREAMS} event streams open, which is its limit. A dispatch's stream carries all its children's events.`
    throw new OxfleetError('too_many_streams', message)
  }
  let limit = BATCH
  async function readFrames() {
    const { events, hasMore } = await readEvents(store.db, source.scope, after, { limit, bytes: PIECE_BYTES })
    after = events.at(-1)?.id ?? after
    // Postgres weighs all that is asked for, also what does not fit.
    if (hasMore) limit = Math.min(BATCH, 2 * events.length)
    const frames = events.map(
      (event) => `id: ${event.id}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
    )
    return { frames: Buffer.from(frames.join('') || ':\n\n'), hasMore }
  }
  return streamSSE(c, async (stream) => {
    openStreams.add(stream)
    const news = new Bell()
    const unsubscribe = store.feed.subscribe(source.conversationId, news.ring)
    stream.onAbort(news.ring)
    try {
      await stream.write('retry: 1000\n\n')
      while (!stream.aborted && !stopping.aborted) {
        if (user && (await findTokenById(store.db, user.id))?.revokedAt) return
        const ended = await hasEnded()
        const { frames, hasMore } = await readFrames()
        await stream.write(frames)
        if (hasMore) continue
        if (ended) return
        await pause(GATHER_MS)
        await news.wait(KEEP_ALIVE_MS, stopping)
      }
    } catch (error) {
      warnOf(log, 'an event stream broke off')(error)
    } finally {
      openStreams.delete(stream)
      unsubscribe()
    }
  })
}
