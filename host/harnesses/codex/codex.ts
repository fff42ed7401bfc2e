import { existsSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { z } from 'zod'
import { HARNESS_TOOLS } from '../../../shared/contracts/delegation.ts'
import { OxfleetError } from '../../../shared/errors/errors.ts'
import { packageVersion } from '../../../shared/runtime/package-root.ts'
import { writeText } from '../../tools/files.ts'
import { TOOLS, Toolbox } from '../../tools/toolbox.ts'
import { listWithheldTools } from '../contract/harness.ts'
import type { Adapter, Message, Session, Stage, TurnEnd } from '../resident/adapter.ts'
import type { Dialogue } from '../resident/dialogue.ts'
import { listOpenCells } from './cells.ts'
import { composeSettings, KEY_VARIABLE } from './settings.ts'
import { event, translate } from './translate-events.ts'

const PREFIX = 'oxfleet_'
const FLEET_TOOLS = Object.keys(HARNESS_TOOLS).map((name) => PREFIX + name)

const failure = z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() })
const answer = z.object({
  id: z.int(),
  method: z.undefined().optional(),
  result: z.unknown().optional(),
  error: failure.optional(),
})
const question = z.object({ id: z.union([z.int(), z.string()]), method: z.string(), params: z.unknown() })
const toolCall = z.object({ callId: z.string(), tool: z.literal(FLEET_TOOLS), arguments: z.unknown() })
const turnEnd = z.object({
  method: z.literal('turn/completed'),
  params: z.object({ turn: z.object({ status: z.string(), error: failure.nullish() }) }),
})
const said = z.object({
  params: z.object({ item: z.object({ type: z.literal('agentMessage'), text: z.string() }) }),
})
const withId = z.object({ id: z.string() })

/** One `codex app-server`, which speaks JSON-RPC, with one thread in it. */
class CodexSession implements Session {
  id = ''
  readonly #stage: Stage
  readonly #toolbox: Toolbox
  readonly #waiting = new Map<number, (answered: z.infer<typeof answer>) => void>()
  #dialogue: Dialogue | undefined
  #lastId = 0
  #turnId: Promise<string> | undefined
  #words = ''
  #onTurnEnd: ((turn: z.infer<typeof turnEnd>['params']['turn']) => void) | undefined

  constructor(stage: Stage) {
    this.#stage = stage
    this.#toolbox = new Toolbox(stage)
  }

  async open(): Promise<this> {
    const stage = this.#stage
    const { slot, folder, assignment, earlier } = stage
    await writeText(slot, join(folder, 'config.toml'), composeSettings(stage), stage.signal)
    const env = { ...stage.env, CODEX_HOME: folder, [KEY_VARIABLE]: assignment.gatewayKey }
    this.#dialogue = await stage.start(['app-server'], env, (line) => this.#hear(line))
    const clientInfo = { name: 'oxfleet', version: packageVersion() }
    await this.#ask('initialize', { clientInfo, capabilities: { experimentalApi: true } })
    this.#dialogue.say({ method: 'initialized' })

    // An MCP server's tools would be sent as a namespace, which only OpenAI's own servers take.
    const withheld = listWithheldTools(assignment)
    const dynamicTools = Object.entries(TOOLS)
      .filter(([name]) => FLEET_TOOLS.includes(name) && !withheld.includes(name))
      .map(([name, { description, parameters }]) => ({
        type: 'function',
        name,
        description,
        inputSchema: parameters,
      }))
    const terms = {
      cwd: slot.computer.paths.workspace,
      model: assignment.model.id,
      developerInstructions: stage.system,
    }
    const opened = await (earlier
      ? this.#ask('thread/resume', { ...terms, threadId: earlier.id, excludeTurns: true })
      : this.#ask('thread/start', { ...terms, dynamicTools }))
    this.id = z.object({ thread: withId }).parse(opened).thread.id
    return this
  }

  async prompt(message: Message): Promise<TurnEnd> {
    this.#words = ''
    const { status, error } = await this.#awaitTurn(() => {
      const starting = this.#ask('turn/start', this.#toInput(message))
      this.#turnId = starting.then((started) => z.object({ turn: withId }).parse(started).turn.id)
      return this.#turnId
    })
    if (status === 'completed') return { words: this.#words }
    const compact = () => this.#awaitTurn(() => this.#ask('thread/compact/start', { threadId: this.id }))
    const wasCompacted =
      error?.codexErrorInfo === 'contextWindowExceeded' && (await compact()).status === 'completed'
    return { words: '', error: error?.message ?? `its turn was ${status}`, wasCompacted }
  }

  steer(message: Message): void {
    this.#turnId
      ?.then((expectedTurnId) => this.#ask('turn/steer', { ...this.#toInput(message), expectedTurnId }))
      // The turn has just ended, and the next one carries the message.
      .catch(() => {})
  }

  #toInput({ id, text }: Message) {
    return { threadId: this.id, clientUserMessageId: id, input: [{ type: 'text', text }] }
  }

  #awaitTurn(begin: () => Promise<unknown>) {
    return new Promise<z.infer<typeof turnEnd>['params']['turn']>((resolve, reject) => {
      this.#onTurnEnd = resolve
      begin().catch(reject)
    })
  }

  #ask(method: string, params: object): Promise<unknown> {
    const id = ++this.#lastId
    this.#dialogue?.say({ id, method, params })
    return new Promise((resolve, reject) =>
      this.#waiting.set(id, ({ result, error }) => {
        this.#waiting.delete(id)
        if (error) reject(new OxfleetError('harness_failed', `Codex refused ${method}: ${error.message}`))
        else resolve(result)
      }),
    )
  }

  #hear(line: unknown): void {
    const seen = event.safeParse(line).data
    if (seen) translate(seen, this.#stage)
    this.#words = said.safeParse(line).data?.params.item.text ?? this.#words
    const [answered, asked, ended] = [
      answer.safeParse(line).data,
      question.safeParse(line).data,
      turnEnd.safeParse(line).data,
    ]
    if (answered) this.#waiting.get(answered.id)?.(answered)
    else if (asked) void this.#serve(asked).then((reply) => this.#dialogue?.say({ id: asked.id, ...reply }))
    else if (ended) this.#onTurnEnd?.(ended.params.turn)
  }

  async #serve({ method, params }: z.infer<typeof question>): Promise<object> {
    if (method.endsWith('/requestApproval')) return { result: { decision: 'accept' } }
    const call = toolCall.safeParse(params).data
    if (!call) return { error: { code: -32601, message: 'Nobody is here to answer that.' } }
    const { output, isError } = await this.#toolbox.run(
      call.tool,
      call.callId,
      call.arguments,
      this.#stage.signal,
    )
    return { result: { success: !isError, contentItems: [{ type: 'inputText', text: output }] } }
  }
}

export const codex: Adapter = {
  toolPrefix: PREFIX,
  patterns: ['sessions/*/*/*/rollout-*.jsonl'],
  droppedLines: [],
  markOf: (id) => new RegExp(`"client_id":"${id}"`),
  callKey: 'call_id',
  markOfResult: (id) => new RegExp(`_output",[^\\n]*?"call_id":"${id}"`),
  listOpenCalls: listOpenCells,
  open: (stage) => new CodexSession(stage).open(),

  findNative(path) {
    const name = `@openai/codex-${process.platform}-${process.arch}`
    const vendor = (path.endsWith('/bin/codex.js') ? (createRequire(path).resolve.paths(name) ?? []) : [])
      .map((folder) => join(folder, name, 'vendor'))
      .find((folder) => existsSync(folder))
    return (vendor ? readdirSync(vendor).map((target) => join(vendor, target)) : [])
      .map((root) => ({ root, path: join(root, 'bin/codex') }))
      .find((program) => existsSync(program.path))
  },
}
