import { randomBytes } from 'node:crypto'
import { promisify } from 'node:util'
import { gunzip, gzip } from 'node:zlib'
import type { Message, OpencodeClient, Part, Session } from '@opencode-ai/sdk/v2/client'
import type { Ending } from '../../../shared/contracts/wires.ts'
import type { Redactor } from '../../../shared/redact.ts'

export interface Turn {
  info: Message
  parts: Part[]
}

/** Stored as gzipped JSON, in the shape of `opencode export`. */
export interface Conversation {
  info: Session
  messages: Turn[]
}

export const orThrow = { throwOnError: true } as const

// The deny is repeated here to cover the folder of cut-off tool output, which all of a server's conversations share.
const permission = [{ permission: 'external_directory', pattern: '*', action: 'deny' } as const]

export async function createSession(client: OpencodeClient): Promise<Session> {
  return (await client.session.create({ title: 'Oxfleet', permission }, orThrow)).data
}

/** A reply that never ended and ran no tool did nothing, and strict providers refuse what is left of it. */
const isStillborn = ({ info, parts }: Turn) =>
  info.role === 'assistant' && (!info.finish || info.error) && !parts.some((part) => part.type === 'tool')

export async function exportSession(
  client: OpencodeClient,
  info: Session,
  redactor: Redactor,
): Promise<Buffer | undefined> {
  const { data } = await client.session.messages({ sessionID: info.id }, orThrow)
  const conversation: Conversation = { info, messages: data.filter((turn) => !isStillborn(turn)) }
  return data.length > 0 ? promisify(gzip)(redactor.stringify(conversation)) : undefined
}

export async function readConversation(saved: Buffer): Promise<Conversation> {
  return JSON.parse(String(await promisify(gunzip)(saved)))
}

/**
 * Replays the events that would have made the conversation here. `opencode import` would cost a process and two
 * seconds.
 */
export async function importSession(
  client: OpencodeClient,
  directory: string,
  saved: Conversation,
): Promise<Session> {
  const newId = (prefix: string) => `${prefix}_${randomBytes(13).toString('hex')}`
  const sessionID = newId('ses')
  const info = { ...saved.info, id: sessionID, directory, path: directory.slice(1), permission }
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
  await client.sync.replay({ query_directory: directory, body_directory: directory, events }, orThrow)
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
