import { join } from 'node:path'
import { OxfleetError } from '../../../shared/errors/errors.ts'
import { putFile } from '../../sandbox/folders.ts'
import { listNestedInstructions, readInstructions } from '../../tools/read.ts'
import type { Harness, HarnessContext } from '../contract/harness.ts'
import { describeRestart, describeResume, GO_ON, pointTo, systemPrompt } from '../contract/system-prompt.ts'
import { pack, unpack } from './conversation.ts'
import { type Installed, ProgramEnded, Run } from './run.ts'

/** A model's command can end its harness, and so does a computer that passes a limit. */
const MOST_RESTARTS = 3

/** A harness whose program runs inside its lease's computer, with tools of its own, and keeps its conversation in files. */
export class ResidentHarness implements Harness {
  readonly #installed: Installed
  readonly #context: HarnessContext
  #run: Run | undefined
  /** Why the files that it left do not hold all that it did. */
  #lag: unknown

  constructor(installed: Installed, context: HarnessContext) {
    this.#installed = installed
    this.#context = context
  }

  get running(): string[] {
    return this.#run?.running ?? []
  }

  async work(saved: Buffer | undefined, signal: AbortSignal): Promise<string> {
    const { assignment, slot, emit, lastRequest } = this.#context
    const { title } = this.#installed
    const system = await this.#composeSystem(signal)
    let earlier = saved && unpack(saved)
    let opening = `${describeResume(slot.computer.paths.workspace)}\n\n${assignment.feedback ?? GO_ON}`
    for (let restarts = 0; ; restarts++) {
      const [run, before] = [new Run(this.#installed, this.#context, earlier), lastRequest()]
      this.#run = run
      const [end] = await Promise.allSettled([run.work(system, earlier ? opening : assignment.brief, signal)])
      await this.#finish(run)
      if (end.status === 'fulfilled') return end.value
      signal.throwIfAborted()
      if (!(end.reason instanceof ProgramEnded)) throw end.reason
      const why = slot.takeBreaches().join(' ') || end.reason.message
      if (lastRequest() === before || restarts >= MOST_RESTARTS)
        throw new OxfleetError('harness_failed', `${title} ended: ${why}`)
      emit({ type: 'host.notice', data: { text: `${title} is started again, since it ended: ${why}` } })
      earlier = await run.read()
      opening = describeRestart(why)
      this.#lag = undefined
    }
  }

  async save(): Promise<Buffer | undefined> {
    if (this.#lag) throw this.#lag
    const conversation = await this.#run?.read()
    return conversation && pack(conversation, this.#context)
  }

  async close(): Promise<void> {}

  /** Ended at once, it would lose its last step, and the model would take that again. */
  async #finish(run: Run): Promise<void> {
    await this.#context.awaitCheckpoint()
    this.#lag = await run.read().then(
      () => undefined,
      (error) => error,
    )
    this.#context.slot.computer.lost.throwIfAborted()
    await run.end()
  }

  async #composeSystem(signal: AbortSignal): Promise<string> {
    const { slot, assignment } = this.#context
    await putFile(join(slot.folder, 'given/task.md'), assignment.brief)
    const [instructions, nested] = await Promise.all([
      readInstructions(slot, signal),
      listNestedInstructions(slot, signal),
    ])
    const own = systemPrompt(assignment, instructions, this.#installed.adapter)
    return own + pointTo(`${slot.computer.paths.given}/task.md`, nested)
  }
}
