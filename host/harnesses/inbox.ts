import type { Steering } from '../../shared/contracts/events.ts'

/** All the messages that the user has sent to a lease's child, in order. */
export class Inbox {
  messages: readonly Steering[]
  onNews: (() => void) | undefined

  constructor(messages: readonly Steering[]) {
    this.messages = messages
  }

  update(messages: readonly Steering[]): void {
    this.messages = messages
    this.onNews?.()
  }
}
