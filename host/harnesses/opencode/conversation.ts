import { randomBytes } from 'node:crypto'
import type { Message, OpencodeClient, Part, Session } from '@opencode-ai/sdk/v2/client'
import type { Ending } from '../../../shared/contracts/wires.ts'
import type { Slot } from '../../workspace/slot.ts'
import { DIRECTORY } from './server.ts'

export interface Turn {
  info: Message
  parts: Part[]
}

/** Stored as JSON, in the shape of `opencode export`. */
export interface Conversation {
  info: Session
  messages: Turn[]
  /** Where its tools saw the repository. In format 1, that was a folder `repo` below the working directory. */
  workspace?: string
}

export const orThrow = { throwOnError: true } as const

/** A tool that is denied is not offered. */
const denying = (tools: readonly string[]) =>
  tools.map((permission) => ({ permission, pattern: '*', action: 'deny' }) as const)

export async function createSession(
  client: OpencodeClient,
  withheldTools: readonly string[],
): Promise<Session> {
  return (await client.session.create({ title: 'Oxfleet', permission: denying(withheldTools) }, orThrow)).data
}

/** A reply that never ended and ran no tool did nothing, and strict providers refuse what is left of it. */
const isStillborn = ({ info, parts }: Turn) =>
  info.role === 'assistant' && (!info.finish || info.error) && !parts.some((part) => part.type === 'tool')

export async function exportSession(
  client: OpencodeClient,
  info: Session,
  { redactor, computer }: Slot,
): Promise<Buffer | undefined> {
  const { data } = await client.session.messages({ sessionID: info.id }, orThrow)
  const conversation: Conversation = {
    info,
    messages: data.filter((turn) => !isStillborn(turn)),
    workspace: computer.paths.workspace,
  }
  return data.length > 0 ? Buffer.from(redactor.stringify(conversation)) : undefined
}

export const readConversation = (saved: Buffer): Conversation => JSON.parse(String(saved))

/**
 * Replays the events that would have made the conversation here. `opencode import` would cost a process and two
 * seconds.
 */
export async function importSession(
  client: OpencodeClient,
  saved: Conversation,
  withheldTools: readonly string[],
): Promise<Session> {
  const newId = (prefix: string) => `${prefix}_${randomBytes(13).toString('hex')}`
  const sessionID = newId('ses')
  const info = {
    ...saved.info,
    id: sessionID,
    directory: DIRECTORY,
    path: '',
    permission: denying(withheldTools),
  }
  const history = [
    { type: 'session.created.1', data: { sessionID, info } },
    ...saved.messages.flatMap((turn) => [
      { type: 'message.updated.1', data: { sessionID, info: { ...turn.info, sessionID } } },
      ...turn.parts.map((part) => ({
        type: 'message.part.updated.1',
        data: { sessionID, part: { ...part, sessionID }, time: turn.info.time.created },
      })),
    ]),
  ]
  const events = history.map((event, seq) => ({ ...event, seq, id: newId('evt'), aggregateID: sessionID }))
  await client.sync.replay({ query_directory: DIRECTORY, body_directory: DIRECTORY, events }, orThrow)
  return info
}

export const wordsOf = ({ parts }: Turn): string =>
  parts
    .flatMap((part) => (part.type === 'text' ? [part.text] : []))
    .join('\n')
    .trim()

/** How the reply ended after which OpenCode stopped. Undefined for a turn after which it would go on by itself. */
export function endingOf(turn: Turn): Ending | undefined {
  const { info, parts } = turn
  if (info.role !== 'assistant' || info.summary || parts.some((part) => part.type === 'tool'))
    return undefined
  if (info.finish === 'length') return 'cut_off'
  if (info.finish === 'content-filter') return 'filtered'
  return info.finish === 'stop' && wordsOf(turn) ? 'answer' : 'empty'
}
