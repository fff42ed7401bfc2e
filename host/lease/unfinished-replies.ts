import { describeUnfinished, type Ending } from '../../shared/contracts/wires.ts'
import { OxfleetError } from '../../shared/errors.ts'

const MOST = { inARow: 3, inAll: 10 }

/** Counts the replies of one lease that were neither an answer nor a whole tool call. */
export class UnfinishedReplies {
  #inARow = 0
  #inAll = 0

  /** Gives the reason to stop the harness, when asking it to go on has not helped. */
  see(ending: Ending): OxfleetError | undefined {
    const how = describeUnfinished(ending)
    this.#inARow = how ? this.#inARow + 1 : 0
    this.#inAll += how ? 1 : 0
    if (this.#inARow < MOST.inARow && this.#inAll < MOST.inAll) return undefined
    const count = this.#inARow < MOST.inARow ? `${this.#inAll} replies` : `${this.#inARow} replies in a row`
    const advice = ending === 'cut_off' ? " Raise the model's maxOutputTokens, or make the task smaller." : ''
    return new OxfleetError(
      'reply_unfinished',
      `The model left ${count} unfinished. The last ${how}.${advice}`,
    )
  }
}
