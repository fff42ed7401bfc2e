import { randomUUID } from 'node:crypto'
import type { HarnessContext } from '../contract/harness.ts'
import type { Message } from './adapter.ts'

/** Puts each of the user's messages into a conversation exactly once, whichever run of its program takes it. */
export class Messages {
  readonly #context: HarnessContext
  /** Those that the conversation held when this run began. */
  readonly #before: readonly string[]
  /** The ids of the user's messages in each of ours, by its own. */
  readonly #sent = new Map<string, { ids: string[]; isTaken: boolean }>()

  constructor(context: HarnessContext, told: readonly string[]) {
    this.#context = context
    this.#before = told
    for (const id of told) context.emit({ type: 'harness.told', data: { id } })
  }

  get hasNews(): boolean {
    return this.#listUnsent().length > 0
  }

  /** One message, so that the model does not act on `text` before it has seen the others. */
  compose(text?: string): Message {
    const [id, news] = [randomUUID(), this.#listUnsent()]
    this.#sent.set(id, { ids: news.map((each) => each.id), isTaken: false })
    return { id, text: [text, ...news.map(({ content }) => content)].filter(Boolean).join('\n\n') }
  }

  noteTaken(messageId: string): void {
    const sent = this.#sent.get(messageId)
    if (!sent || sent.isTaken) return
    sent.isTaken = true
    for (const id of sent.ids) this.#context.emit({ type: 'harness.told', data: { id } })
  }

  /** What a turn did not take is news again. */
  endTurn(): void {
    for (const [id, { isTaken }] of this.#sent) if (!isTaken) this.#sent.delete(id)
  }

  /** The ids of the user's messages in a conversation that `holds` some of ours. */
  listTold(holds: (messageId: string) => boolean): string[] {
    return [
      ...this.#before,
      ...[...this.#sent].flatMap(([id, { ids }]) => (ids.length > 0 && holds(id) ? ids : [])),
    ]
  }

  #listUnsent() {
    const sent = this.listTold(() => true)
    return this.#context.inbox.messages.filter(({ id }) => !sent.includes(id))
  }
}
