import { messageOf } from '../../shared/errors/errors.ts'

/** A command that holds checkpoints up for this long may be a server. From then on it is paused for each. */
const BUSY_MS = 120_000

interface Options {
  intervalMs: number
  /** With a conversation, files may be captured only while the harness waits for the model. */
  hasConversation: boolean
  /** The ids of the commands that may be changing the files even so. */
  listRunning(): readonly string[]
  take(): Promise<void>
  notice(text: string): void
}

/** Decides when a harness at work is checkpointed. */
export class Pacer {
  readonly #options: Options
  #lastTakenAt: number
  #taking: Promise<void> | undefined
  #isWaitingForModel = false
  #hasUnsavedStep = false
  readonly #runningSince = new Map<string, number>()
  #calls = 0
  #lastProblem = ''

  constructor(options: Options) {
    this.#options = options
    this.#lastTakenAt = options.hasConversation ? Number.NEGATIVE_INFINITY : performance.now()
  }

  /** Until its first model call, a conversation has done nothing and may not even hold its brief. */
  get hasBegun(): boolean {
    return this.#calls > 0 || !this.#options.hasConversation
  }

  onModelCall(): void {
    this.#hasUnsavedStep ||= this.hasBegun
    this.#calls += 1
    this.#isWaitingForModel = true
    this.takeIfDue()
  }

  /** The harness's next step may begin once this resolves. */
  async beforeStep(): Promise<void> {
    this.#isWaitingForModel = false
    await this.#taking
  }

  /** A step that ended too soon after the last checkpoint is still saved if the model thinks for long enough. */
  takeIfDue(): void {
    const { intervalMs, hasConversation, take, notice } = this.#options
    if (this.#taking || performance.now() - this.#lastTakenAt < intervalMs) return
    if (hasConversation && !(this.#isWaitingForModel && this.#hasUnsavedStep)) return
    if (this.#isHeldUp()) return
    this.#hasUnsavedStep = false
    this.#taking = take()
      .catch((error) => {
        const text = `A checkpoint failed, and work goes on: ${messageOf(error)}`
        if (text !== this.#lastProblem) notice(text)
        this.#lastProblem = text
      })
      .finally(() => {
        this.#taking = undefined
        this.#lastTakenAt = performance.now()
      })
  }

  #isHeldUp(): boolean {
    const [now, running, since] = [performance.now(), this.#options.listRunning(), this.#runningSince]
    for (const id of running) if (!since.has(id)) since.set(id, now)
    return running.some((id) => now - (since.get(id) ?? now) < BUSY_MS)
  }
}
