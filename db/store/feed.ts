import { EventEmitter } from 'node:events'
import type { Sql } from 'postgres'

export const FEED_CHANNEL = 'oxfleet'

/**
 * Says that a conversation or a host, named by its id, has news. Notices are sent as part of a commit, but are
 * missed while Postgres is away, so a subscriber also looks for itself every few seconds.
 */
export class Feed {
  readonly #client: Sql
  readonly #topics = new EventEmitter().setMaxListeners(0)
  #listening: Promise<unknown> | undefined

  constructor(client: Sql) {
    this.#client = client
  }

  /** Returns the function that unsubscribes. */
  subscribe(topic: string, onNews: () => void): () => void {
    const wakeAll = () => {
      for (const name of this.#topics.eventNames()) this.#topics.emit(name)
    }
    this.#listening ??= this.#client
      .listen(FEED_CHANNEL, (news) => this.#topics.emit(news), wakeAll)
      .catch(() => {
        this.#listening = undefined
      })
    this.#topics.on(topic, onNews)
    return () => this.#topics.off(topic, onNews)
  }
}
