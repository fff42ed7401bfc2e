import { OxfleetError } from '../../../shared/errors/errors.ts'
import { pause, unlessAborted } from '../../../shared/runtime/timing.ts'
import { clip } from '../../../shared/text/text.ts'
import type { Program } from '../../sandbox/sandbox.ts'
import { type HarnessContext, SUMMARY_LENGTH } from '../contract/harness.ts'
import { GO_ON, NUDGES, STILL_RUNNING } from '../contract/system-prompt.ts'
import type { Adapter, Message, Session } from './adapter.ts'
import { type Conversation, readState, restore, toFiles } from './conversation.ts'
import { startDialogue } from './dialogue.ts'
import { Messages } from './messages.ts'
import { ToolCalls } from './tool-calls.ts'

export interface Installed {
  title: string
  program: Program
  adapter: Adapter
}

/** A harness writes its files a moment after the fact. */
const CATCH_UP = { tries: 100, everyMs: 100 }
/** How many turns in a row may fail and be taken up again, with no fault of the model's. */
const MOST_SETBACKS = 3

/** Its program has ended in the middle of its work. */
export class ProgramEnded extends Error {}

/** One run of a harness's program, from the conversation that it is given to the one that it leaves. */
export class Run {
  readonly calls: ToolCalls
  readonly #installed: Installed
  readonly #context: HarnessContext
  readonly #folder: string
  readonly #earlier: Conversation | undefined
  readonly #earlierText: string
  readonly #messages: Messages
  readonly #over = new AbortController()
  readonly #mentioned = new Set<string>()
  #isEnded = false
  #session: Session | undefined
  /** The message that began the latest turn, and the last model request before that. */
  #turn: { message: Message; after: Buffer | undefined } | undefined

  constructor(installed: Installed, context: HarnessContext, earlier: Conversation | undefined) {
    this.#installed = installed
    this.#context = context
    this.#folder = `${context.slot.computer.paths.home}/.oxfleet-harness`
    this.#earlier = earlier
    this.#earlierText = JSON.stringify(earlier?.files ?? {})
    this.#messages = new Messages(context, earlier?.told ?? [])
    this.calls = new ToolCalls(context)
  }

  /** The ids of the calls that may still be changing files. */
  get running(): string[] {
    const open = this.#installed.adapter.listOpenCalls?.(this.#context.lastRequest()) ?? []
    return [...this.calls.commands, ...open.filter((id) => !this.#earlierText.includes(id))]
  }

  /** Gives the model's last words. */
  async work(system: string, opening: string, stop: AbortSignal): Promise<string> {
    const context = this.#context
    const signal = AbortSignal.any([stop, this.#over.signal])
    const session = await unlessAborted(this.#open(system, signal), signal)
    this.#session = session
    let [text, setbacks]: [string | undefined, number] = [opening, 0]
    for (;;) {
      const { words, error, wasCompacted } = await this.#takeTurn(session, text, signal)
      const ending = context.lastEnding()
      text = ending && NUDGES[ending]
      setbacks = error && !text ? setbacks + 1 : 0
      if (error && !text) {
        if (!(wasCompacted || context.wasCutOff()) || setbacks > MOST_SETBACKS)
          throw new OxfleetError('harness_failed', `${this.#installed.title} gave up: ${clip(error, 4000)}`)
        text = GO_ON
      }
      if (!this.#messages.hasNews) text ??= this.#findUnawaited() ?? (await context.findReminder())
      if (!text && !this.#messages.hasNews) return clip(words, SUMMARY_LENGTH)
    }
  }

  /** Waits until its files hold all that it has done. After `end`, they are taken as they are. */
  async read(): Promise<Conversation | undefined> {
    const { adapter, title } = this.#installed
    const { slot, lastRequest } = this.#context
    const [session, turn] = [this.#session, this.#turn]
    if (!session || !turn) return this.#earlier
    const marks = this.#listMarks(session, lastRequest() === turn.after ? undefined : turn.message)
    for (let tries = 0; tries < CATCH_UP.tries; tries++) {
      const state = await readState(slot, this.#folder, adapter)
      if (this.#isEnded || marks.every((mark) => mark.test(state))) {
        const told = this.#messages.listTold((id) => adapter.markOf(id).test(state))
        return state ? { id: session.id, files: toFiles(state, adapter), told } : undefined
      }
      if (this.#over.signal.aborted) break
      await pause(CATCH_UP.everyMs)
    }
    throw new OxfleetError('interrupted', `${title} did not write its conversation down.`)
  }

  /** Ends its program, and all that this has started. */
  async end(): Promise<void> {
    this.#isEnded = true
    this.#over.abort(new ProgramEnded('it was stopped'))
    await this.#context.slot.computer.endPrograms()
    this.calls.cutOff()
  }

  /** What still runs is ended with the work, which would then be half done. The model is told once of each. */
  #findUnawaited(): string | undefined {
    const unmentioned = this.running.filter((id) => !this.#mentioned.has(id))
    for (const id of unmentioned) this.#mentioned.add(id)
    return unmentioned.length > 0 ? STILL_RUNNING : undefined
  }

  /** `asked` is the message that began this turn, once the model has been asked in it. */
  #listMarks({ lastShown }: Session, asked: Message | undefined): RegExp[] {
    const { markOf, markOfResult, callKey } = this.#installed.adapter
    const callId = asked && findLast(this.#context.lastRequest(), callKey)
    // For a call that was cut off in an earlier run, it makes a result up each time.
    const isOwn = callId && !this.#earlierText.includes(callId)
    return [
      ...(isOwn ? [markOfResult(callId)] : []),
      ...[asked?.id, lastShown].flatMap((id) => (id ? markOf(id) : [])),
    ]
  }

  async #open(system: string, signal: AbortSignal): Promise<Session> {
    const { slot, assignment } = this.#context
    const { adapter, program } = this.#installed
    const path = await slot.sandbox.reach(program)
    await restore(slot, this.#folder, this.#earlier?.files ?? {}, signal)
    return adapter.open({
      ...this.#context,
      ...{ folder: this.#folder, earlier: this.#earlier, calls: this.calls, system, signal },
      env: { ...slot.env, ...assignment.secrets.harness },
      onTaken: (id) => this.#messages.noteTaken(id),
      start: async (args, env, hear) => {
        signal.throwIfAborted()
        const dialogue = await startDialogue(slot.computer, [path, ...args], env, hear)
        dialogue.ended.then(
          (how) => this.#over.abort(new ProgramEnded(how)),
          (error) => this.#over.abort(error),
        )
        return dialogue
      },
    })
  }

  async #takeTurn(session: Session, text: string | undefined, signal: AbortSignal) {
    const { inbox, lastRequest } = this.#context
    const messages = this.#messages
    this.#turn = { message: messages.compose(text), after: lastRequest() }
    inbox.onNews = () => void (messages.hasNews && session.steer(messages.compose()))
    try {
      const end = await unlessAborted(session.prompt(this.#turn.message), signal)
      messages.noteTaken(this.#turn.message.id)
      messages.endTurn()
      return end
    } finally {
      inbox.onNews = undefined
    }
  }
}

/** The value that a request gives for a key last. Within a text its quotes would be escaped, so only a true one is found. */
function findLast(request: Buffer | undefined, key: string): string | undefined {
  const at = request?.lastIndexOf(`"${key}":"`) ?? -1
  return at < 0 ? undefined : /^"\w+":"([\w-]+)"/.exec(request?.toString('latin1', at, at + 300) ?? '')?.[1]
}
