import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Adapter, Message, Session, Stage, TurnEnd } from '../resident/adapter.ts'
import { prepare } from './settings.ts'
import { PREFIX, Translator } from './translate-events.ts'

const echo = z.object({ type: z.literal('user'), isReplay: z.literal(true), uuid: z.string() })
const reply = z.object({ type: z.literal('assistant'), uuid: z.uuid() })
const result = z.object({
  type: z.literal('result'),
  /** After a failed request, `subtype` still says "success". */
  is_error: z.boolean(),
  result: z.string().optional(),
  errors: z.array(z.string()).default([]),
  user_message_uuids: z.array(z.string()).default([]),
})

/** One `claude --print`, which takes messages for as long as its stdin is open. */
async function open(stage: Stage): Promise<Session> {
  const id = stage.earlier?.id ?? randomUUID()
  const translator = new Translator(stage)
  const untaken = new Set<string>()
  let lastReplyId: string | undefined
  let onTurnEnd: ((end: TurnEnd) => void) | undefined

  function hear(line: unknown): void {
    translator.see(line)
    lastReplyId = reply.safeParse(line).data?.uuid ?? lastReplyId
    const [echoed, ended] = [echo.safeParse(line).data, result.safeParse(line).data]
    for (const taken of echoed ? [echoed.uuid] : (ended?.user_message_uuids ?? []))
      if (untaken.delete(taken)) stage.onTaken(taken)
    // It gives a message that came too late for one turn a turn of its own.
    if (!ended || untaken.size > 0) return
    const { is_error: isError, result: words = '', errors } = ended
    onTurnEnd?.(isError ? { words: '', error: words || errors.join(' ') || 'It gave no reason.' } : { words })
  }

  const { args, env } = await prepare(stage, id)
  const { say } = await stage.start(args, env, hear)
  function steer({ id: uuid, text: content }: Message): void {
    untaken.add(uuid)
    // Unless a message is `client_composed`, a "/" at its start makes it a command, and an "@" reads a file.
    say({ type: 'user', uuid, client_composed: true, message: { role: 'user', content } })
  }
  return {
    id,
    steer,
    prompt: (message) =>
      new Promise((resolve) => {
        onTurnEnd = resolve
        steer(message)
      }),
    get lastShown() {
      return lastReplyId
    },
  }
}

export const claude: Adapter = {
  toolPrefix: PREFIX,
  patterns: ['projects/*/*.jsonl', 'tasks/*/*.json'],
  // Messages that it has yet to take, which are sent again, and its own record of each request.
  droppedLines: ['queue-operation', 'api-request', 'api-request-blob', 'api-request-shape'],
  markOf: (id) => new RegExp(`"(source_)?uuid":"${id}"`),
  callKey: 'tool_use_id',
  markOfResult: (id) => new RegExp(`"tool_use_id":"${id}"`),
  open,
}
