import type { TextPartInput } from '@opencode-ai/sdk/v2/client'
import type { HarnessContext } from '../contract/harness.ts'
import type { Conversation } from './conversation.ts'

/** Adds the parts to the conversation without starting a turn, and gives the id of the message that they make. */
type Add = (parts: TextPartInput[]) => Promise<string>

/**
 * Puts each of the user's messages into a conversation exactly once. Its id goes with it, so a conversation that is
 * restored from a checkpoint shows which it has.
 */
export class Messenger {
  readonly #context: HarnessContext
  readonly #told: Set<unknown>
  #add: Add | undefined
  #adding: Promise<string | undefined> = Promise.resolve(undefined)

  constructor(context: HarnessContext, conversation: Conversation | undefined) {
    const parts = conversation?.messages.flatMap(({ parts }) => parts) ?? []
    this.#context = context
    this.#told = new Set(parts.map((part) => part.type === 'text' && part.metadata?.oxfleet))
    for (const { id } of context.inbox.messages) {
      if (this.#told.has(id)) context.emit({ type: 'harness.told', data: { id } })
    }
    context.inbox.onNews = () => this.#deliver()
  }

  get hasNews(): boolean {
    return this.#context.inbox.messages.some(({ id }) => !this.#told.has(id))
  }

  /** The messages not yet told, for a prompt that is about to be sent. */
  take(): TextPartInput[] {
    const untold = this.#context.inbox.messages.filter(({ id }) => !this.#told.has(id))
    return untold.map(({ id, content }) => {
      this.#told.add(id)
      this.#context.emit({ type: 'harness.told', data: { id } })
      return { type: 'text', text: content, metadata: { oxfleet: id } }
    })
  }

  /** From now on a turn is running, whose next model request will carry whatever is added. */
  open(add: Add): void {
    this.#add = add
    this.#deliver()
  }

  /** Gives the id of the last message that was added while the turn ran. */
  close(): Promise<string | undefined> {
    const adding = this.#adding
    this.#add = undefined
    this.#adding = Promise.resolve(undefined)
    return adding
  }

  #deliver(): void {
    const add = this.#add
    if (!add || !this.hasNews) return
    const parts = this.take()
    this.#adding = this.#adding.then(() => add(parts))
    // `close` passes a failure on.
    this.#adding.catch(() => {})
  }
}
