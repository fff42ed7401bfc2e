/** Runs one piece of work whenever it is asked to, never twice at once. All who ask during a run share the next. */
export class Pump {
  readonly #work: () => Promise<void>
  readonly #onError: (error: unknown) => void
  #running: Promise<void> | undefined
  #isWanted = false
  #timer: { handle: NodeJS.Timeout; at: number } | undefined
  #isStopped = false

  constructor(work: () => Promise<void>, onError: (error: unknown) => void) {
    this.#work = work
    this.#onError = onError
  }

  /** Makes sure that a run begins within `ms`, or as soon after as the one under way allows. */
  run(ms = 0): void {
    if (this.#isStopped) return
    if (ms <= 0) {
      this.#isWanted = true
      this.#running ??= this.#drain()
      return
    }
    const at = performance.now() + ms
    if (this.#timer && this.#timer.at <= at) return
    clearTimeout(this.#timer?.handle)
    const handle = setTimeout(() => {
      this.#timer = undefined
      this.run()
    }, Math.ceil(ms))
    this.#timer = { handle, at }
  }

  /** Finishes the runs that are wanted now, and drops any later one. */
  async stop(): Promise<void> {
    this.#isStopped = true
    clearTimeout(this.#timer?.handle)
    await this.#running
  }

  async #drain(): Promise<void> {
    while (this.#isWanted) {
      // Whatever else has arrived on the sockets joins this run.
      await new Promise(setImmediate)
      this.#isWanted = false
      clearTimeout(this.#timer?.handle)
      this.#timer = undefined
      await this.#work().catch(this.#onError)
    }
    this.#running = undefined
  }
}
