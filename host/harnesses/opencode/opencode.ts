import type { AssistantMessage, OpencodeClient, Session, TextPartInput } from '@opencode-ai/sdk/v2/client'
import { messageOf, OxfleetError } from '../../../shared/errors/errors.ts'
import { atMost, Bell, unlessAborted } from '../../../shared/runtime/timing.ts'
import { clip, excerpt } from '../../../shared/text/text.ts'
import { readInstructions } from '../../tools/read.ts'
import { Toolbox } from '../../tools/toolbox.ts'
import { type Harness, type HarnessContext, listWithheldTools, SUMMARY_LENGTH } from '../contract/harness.ts'
import { describeMove, NUDGES, systemPrompt } from '../contract/system-prompt.ts'
import {
  type Conversation,
  createSession,
  endingOf,
  exportSession,
  importSession,
  orThrow,
  readConversation,
  wordsOf,
} from './conversation.ts'
import { Messenger } from './messenger.ts'
import type { ServerPool, ServerShare } from './server-pool.ts'
import { providerOf } from './settings.ts'
import { Translator } from './translate-events.ts'

/** A busy server may take seconds to answer. One that takes this long is stuck. */
const CALL_TIMEOUT_MS = 60_000

export class OpenCodeHarness implements Harness {
  readonly #context: HarnessContext
  readonly #share: ServerShare
  /** Named in each prompt, or a conversation would keep the model that it began on. */
  readonly #model: { providerID: string; modelID: string }
  readonly #idle = new Bell()
  #client: OpencodeClient | undefined
  #session: Session | undefined
  #onBusy: (() => void) | undefined
  #closed: Promise<void> | undefined

  constructor(pool: ServerPool, perProcess: number, context: HarnessContext) {
    const { assignment, slot, gatewayUrl } = context
    this.#context = context
    this.#model = { providerID: providerOf(assignment.model).id, modelID: assignment.model.name }
    const settings = { gatewayUrl, model: assignment.model }
    this.#share = pool.take(assignment.dispatchId, slot.sandbox, settings, perProcess)
  }

  async work(saved: Buffer | undefined, signal: AbortSignal): Promise<string> {
    const { brief, feedback } = this.#context.assignment
    const conversation = saved && readConversation(saved)
    const last = conversation?.messages.at(-1)
    const messenger = new Messenger(this.#context, conversation)
    const stoppedAt = last && endingOf(last)
    if (last && stoppedAt === 'answer' && !feedback && !messenger.hasNews)
      return clip(wordsOf(last), SUMMARY_LENGTH)

    const { client, session } = await this.#open(conversation, signal)
    const add = async (parts: TextPartInput[]) => {
      const adding = client.session.prompt(
        { sessionID: session.id, model: this.#model, parts, noReply: true },
        orThrow,
      )
      return (await this.#call(adding)).data.info.id
    }
    const { workspace } = this.#context.slot.computer.paths
    const news = [
      conversation?.workspace !== workspace && describeMove(workspace),
      feedback ?? (stoppedAt && NUDGES[stoppedAt]),
    ]
    let text: string | undefined = conversation ? news.filter(Boolean).join('\n\n') : brief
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
      if (!error && !isUnanswered) text ??= await this.#context.findReminder()
      if (!error && !isUnanswered && !text) return clip(wordsOf(reply), SUMMARY_LENGTH)
      if (error && !text && !this.#context.wasCutOff())
        throw new OxfleetError('harness_failed', describe(error))
    }
  }

  async save(): Promise<Buffer | undefined> {
    return (
      this.#client &&
      this.#session &&
      this.#call(exportSession(this.#client, this.#session, this.#context.slot))
    )
  }

  close(): Promise<void> {
    this.#closed ??= this.#forget().then(
      () => this.#share.leave(true),
      () => this.#share.leave(false),
    )
    return this.#closed
  }

  async #open(saved: Conversation | undefined, signal: AbortSignal) {
    const { slot, assignment, emit } = this.#context
    const { server } = this.#share
    const instructions = await readInstructions(slot, signal)
    const client = await unlessAborted(server.connect(), signal)
    this.#client = client
    const withheld = listWithheldTools(assignment)
    const session = await this.#call(
      saved ? importSession(client, saved, withheld) : createSession(client, withheld),
    )
    this.#session = session

    // It may take a quarter of the context, at four bytes a token, or it would bring on the next compaction itself.
    const task = excerpt(assignment.brief, assignment.model.keptTokens)
    const briefing = {
      key: assignment.gatewayKey,
      system: systemPrompt(assignment, instructions),
      restatement: `The start of this conversation has been summarized. Where the summary leaves you unsure how far you are, look at the files and at git. This is your task, as it was given:\n\n${task}\n\n`,
    }
    const [toolbox, translator] = [new Toolbox(this.#context), new Translator(emit)]
    const run: Toolbox['run'] = async (tool, callId, input, gone) => {
      await translator.catchUpWith(callId)
      return toolbox.run(tool, callId, input, AbortSignal.any([gone, signal]))
    }
    // Importing a conversation repeats its events, and those were reported when they first happened.
    const repeated = new Set(saved?.messages.map(({ info }) => info.id))
    server.attach(session.id, { briefing, run }, (event) => {
      if (event.type === 'session.idle') this.#idle.ring()
      if (event.type === 'session.status' && event.properties.status.type === 'busy') this.#onBusy?.()
      if (event.type !== 'message.part.updated' || !repeated.has(event.properties.part.messageID))
        translator.see(event)
    })
    return { client, session }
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
      while (!isAnswered && !this.#share.server.gone.aborted) {
        await this.#call(client.session.abort({ sessionID }, orThrow))
        await atMost(500, Promise.allSettled([prompting]))
      }
    }
  }

  /** Whatever goes wrong between us and the server is the host's fault, and worth another lease. */
  async #call<T>(call: Promise<T>, isBounded = true): Promise<T> {
    const { server } = this.#share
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
    if (!client || !session) return
    this.#share.server.detach(session.id)
    await this.#call(client.session.delete({ sessionID: session.id }, orThrow))
  }
}

function describe(error: NonNullable<AssistantMessage['error']>): string {
  return `OpenCode gave up: ${'message' in error.data ? clip(String(error.data.message), 4000) : error.name}`
}
