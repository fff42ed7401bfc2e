import { describeUnfinished, type Ending } from '../../shared/contracts/wires.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'

const MOST = { inARow: 3, inAll: 10, answers: 8 }

/** Counts the replies of one lease that led nowhere. */
export class UnfinishedReplies {
  #inARow = 0
  #inAll = 0
  /** Those since the last tool call or message. The first should have ended the work, or been a summary. */
  #answers = 0

  noteMessage(): void {
    this.#answers = 0
  }

  /** Gives the reason to stop the harness, when going on has not helped. */
  see(ending: Ending): OxfleetError | undefined {
    const how = describeUnfinished(ending)
    this.#inARow = how ? this.#inARow + 1 : 0
    this.#inAll += how ? 1 : 0
    this.#answers = ending === 'tools' ? 0 : this.#answers + Number(ending === 'answer')
    if (this.#answers >= MOST.answers) {
      const message = `The harness asked on after ${MOST.answers} answers with no tool call between them. It does so when even a summary fills the context: raise contextTokens, in the profile or the model.`
      return new OxfleetError('harness_looping', message)
    }
    if (this.#inARow < MOST.inARow && this.#inAll < MOST.inAll) return undefined
    const count = this.#inARow < MOST.inARow ? `${this.#inAll} replies` : `${this.#inARow} replies in a row`
    const advice = ending === 'cut_off' ? " Raise the model's maxOutputTokens, or make the task smaller." : ''
    return new OxfleetError(
      'reply_unfinished',
      `The model left ${count} unfinished. The last ${how}.${advice}`,
    )
  }
}
