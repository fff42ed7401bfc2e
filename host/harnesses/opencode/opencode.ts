import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { AssistantMessage, OpencodeClient, Session, TextPartInput } from '@opencode-ai/sdk/v2/client'
import { messageOf, OxfleetError } from '../../../shared/errors.ts'
import { clip } from '../../../shared/text.ts'
import { atMost, Bell, unlessAborted } from '../../../shared/timing.ts'
import { runScript } from '../../workspace/git-script.ts'
import type { Harness, HarnessContext } from '../harness.ts'
import { NUDGES } from '../nudges.ts'
import {
  createSession,
  endingOf,
  exportSession,
  importSession,
  orThrow,
  readConversation,
  wordsOf,
} from './conversation.ts'
import { Messenger } from './messenger.ts'
import { providerOf } from './provider.ts'
import type { Seat, ServerPool } from './server-pool.ts'
import { seedSlot } from './settings.ts'
import { translateEvents } from './translate-events.ts'

const SUMMARY_LENGTH = 20_000
/** A busy server may take seconds to answer. One that takes this long is stuck. */
const CALL_TIMEOUT_MS = 60_000

/** OpenCode's project config is off, since it would run the repository's plugins, and that turns AGENTS.md off too. */
const READ_AGENTS_MD = '[ ! -f AGENTS.md ] || head -c 200000 AGENTS.md'

export class OpenCodeHarness implements Harness {
  readonly retriesStreams = true
  readonly hasConversation = true
  readonly #context: HarnessContext
  readonly #seat: Seat
  readonly #directory: string
  /** Named in each prompt, or a conversation would keep the model that it began on. */
  readonly #model: { providerID: string; modelID: string }
  readonly #idle = new Bell()
  #client: OpencodeClient | undefined
  #session: Session | undefined
  #onBusy: (() => void) | undefined
  #closed: Promise<void> | undefined

  constructor(pool: ServerPool, perProcess: number, context: HarnessContext) {
    const { assignment, slot, gatewayUrl, mcpUrl } = context
    const settings = { gatewayUrl, mcpUrl, model: assignment.model, commandMs: assignment.timeouts.commandMs }
    this.#context = context
    this.#model = { providerID: providerOf(assignment.model).id, modelID: assignment.model.name }
    this.#seat = pool.take(assignment.dispatchId, slot, settings, perProcess)
    this.#directory = join(slot.inside.folder, 'ws')
  }

  async work(saved: Buffer | undefined, signal: AbortSignal): Promise<string> {
    const { brief, feedback } = this.#context.assignment
    const conversation = saved && (await readConversation(saved))
    const last = conversation?.messages.at(-1)
    const messenger = new Messenger(this.#context, conversation)
    const stoppedAt = last && endingOf(last)
    if (last && stoppedAt === 'answer' && !feedback && !messenger.hasNews)
      return clip(wordsOf(last), SUMMARY_LENGTH)

    const client = await this.#connect(signal)
    const session = await this.#call(
      conversation ? importSession(client, this.#directory, conversation) : createSession(client),
    )
    this.#session = session
    const add = async (parts: TextPartInput[]) => {
      const adding = client.session.prompt(
        { sessionID: session.id, model: this.#model, parts, noReply: true },
        orThrow,
      )
      return (await this.#call(adding)).data.info.id
    }
    let text = conversation ? (feedback ?? (stoppedAt && NUDGES[stoppedAt])) : brief
    for (;;) {
      this.#onBusy = () => messenger.open(add)
      const parts = [...(text ? [{ type: 'text' as const, text }] : []), ...messenger.take()]
      const reply = await this.#prompt(client, session.id, parts, signal).finally(() => {
        this.#onBusy = undefined
      })
      const { error, parentID } = reply.info
      // A message that came too late for the last model request gets a turn of its own. Ids sort by time.
      const isUnanswered = ((await messenger.close()) ?? '') > parentID || messenger.hasNews
      const ending = this.#context.lastEnding()
      text = ending && NUDGES[ending]
      if (!error && !isUnanswered && !text) return clip(wordsOf(reply), SUMMARY_LENGTH)
      if (error && !text && !this.#context.wasCutOff())
        throw new OxfleetError('harness_failed', describe(error))
    }
  }

  async save(): Promise<Buffer | undefined> {
    return (
      this.#client &&
      this.#session &&
      this.#call(exportSession(this.#client, this.#session, this.#context.slot.redactor))
    )
  }

  close(): Promise<void> {
    this.#closed ??= this.#forget().then(
      () => this.#seat.leave(true),
      () => this.#seat.leave(false),
    )
    return this.#closed
  }

  async #connect(signal: AbortSignal): Promise<OpencodeClient> {
    const { slot, assignment, emit } = this.#context
    const hasAgentsMd = lstatSync(join(slot.folder, 'ws/repo/AGENTS.md'), { throwIfNoEntry: false })
    const agentsMd = hasAgentsMd
      ? String(await runScript(slot, 'workspace_failed', READ_AGENTS_MD, [], signal))
      : ''
    await seedSlot(slot, assignment, agentsMd, this.#seat.confinement)
    const translate = translateEvents(emit)
    const connecting = this.#seat.server.connect(this.#directory, (event) => {
      if (event.type === 'session.idle') this.#idle.ring()
      if (event.type === 'session.status' && event.properties.status.type === 'busy') this.#onBusy?.()
      // Importing a conversation repeats its events, and those were reported when they first happened.
      if (this.#session) translate(event)
    })
    this.#client = await unlessAborted(connecting, signal)
    return this.#client
  }

  /** With no parts, the conversation goes on from where it is. */
  async #prompt(client: OpencodeClient, sessionID: string, parts: TextPartInput[], signal: AbortSignal) {
    signal.throwIfAborted()
    let isAnswered = false
    const prompting = client.session.prompt({ sessionID, model: this.#model, parts }, orThrow).finally(() => {
      isAnswered = true
    })
    try {
      const { data } = await unlessAborted(this.#call(prompting, false), signal)
      // The answer can overtake the last events.
      await this.#idle.wait(1000)
      return data
    } finally {
      // An abort that arrives before the prompt has begun to run is ignored, so it is repeated.
      while (!isAnswered && !this.#seat.server.gone.aborted) {
        await this.#call(client.session.abort({ sessionID }, orThrow))
        await atMost(
          500,
          prompting.catch(() => {}),
        )
      }
    }
  }

  /** Whatever goes wrong between us and the server is the host's fault, and worth another lease. */
  async #call<T>(call: Promise<T>, isBounded = true): Promise<T> {
    const { server } = this.#seat
    const timer = isBounded ? setTimeout(() => void server.stop(), CALL_TIMEOUT_MS) : undefined
    try {
      return await unlessAborted(call, server.gone)
    } catch (error) {
      throw error instanceof OxfleetError
        ? error
        : new OxfleetError('interrupted', `OpenCode failed: ${messageOf(error)}`)
    } finally {
      clearTimeout(timer)
    }
  }

  /** A shared server gives the memory back only when told to. */
  async #forget(): Promise<void> {
    const [client, session] = [this.#client, this.#session]
    this.#seat.server.disconnect(this.#directory)
    if (!client || !this.#seat.confinement) return
    if (session) await this.#call(client.session.delete({ sessionID: session.id }, orThrow))
    await this.#call(client.instance.dispose({}, orThrow))
  }
}

function describe(error: NonNullable<AssistantMessage['error']>): string {
  return `OpenCode gave up: ${'message' in error.data ? clip(String(error.data.message), 4000) : error.name}`
}
