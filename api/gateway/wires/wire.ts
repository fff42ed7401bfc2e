import type { Model } from '../../../shared/config/models.ts'
import type { Dialect } from '../../../shared/config/presets.ts'
import type { Tokens } from '../../../shared/contracts/receipts.ts'
import type { Ending, PlainConversation, WireName } from '../../../shared/contracts/wires.ts'
import type { OxfleetError } from '../../../shared/errors/errors.ts'
import type { Json } from './json.ts'

/** All that the gateway knows of one format. A request leaves in the format in which it came. */
export interface Wire {
  name: WireName
  /** The types of the content parts that hold text, a picture, and what can stand for any number of tokens. */
  partTypes: { text: string; picture: string; files: readonly string[] }
  /** Checks only what the gateway acts on, and throws `invalid_request`. The rest is the provider's business. */
  read(json: unknown): ModelRequest
  /** A streamed request, for `read`. */
  compose(model: string, conversation: PlainConversation): Json
  /** What a turn adds to the conversation, in order. */
  listActs(turn: Json): Act[]
  /** Gives the reader of one reply's events. It gives undefined for an event that makes no sense. */
  openStream(request: ModelRequest, isOurs: boolean): (data: string) => Chunk | undefined
  /** Undefined when this is neither a reply nor an error. */
  readWhole(json: unknown): Reading | undefined
  /** The event that follows the last of a whole stream. */
  streamEnd: string
  errorBody(error: OxfleetError): Json
  /** The event that ends a stream that has failed. */
  errorEvent(error: OxfleetError): string
}

export interface ModelRequest {
  wire: Wire
  model: string
  stream: boolean
  maxOutputTokens: number | undefined
  /** How many replies it asks for. */
  replies: number
  turns: readonly Json[]
  /** It draws on what the provider has stored, which may fill the whole context. */
  hasHiddenInput: boolean
  /** A field or a tool that chooses another model or a dearer service, for which the hold would be too small. */
  billedApart: string | undefined
  /** Whether the caller expects an event that has nothing but usage. */
  wantsUsage: boolean
  bodyFor(target: Target, turns: readonly Json[]): Json
}

/** Where a request is about to go, and on what terms. */
export interface Target {
  model: Model
  dialect: Dialect | undefined
  outputLimit: number
  /** Oxfleet or a harness that it has set up wrote the request, so nothing in it is a user's choice that must stand. */
  isOurs: boolean
  /** The goal's preferred reasoning effort. */
  effort: string | undefined
  /** Names a conversation that will go on, and is therefore worth caching. */
  session: string | undefined
  /** A seal is a provider's signature on reasoning, or its encryption. Another provider may refuse it. */
  takesSeal(seal: string): boolean
}

export interface Act {
  kind: 'user' | 'call' | 'result'
  /** Without ids, so that a repeat has the same text. */
  text: string
}

/** `tools` is only the provider's word that there is a call. */
export type Stop = 'done' | Exclude<Ending, 'answer' | 'empty'>

/** `hourWriteTokens` are those of `cacheWriteTokens` that are kept for an hour, which costs more. */
export type Usage = Tokens & { hourWriteTokens?: number }

/** What a whole reply, or one event of a stream, says. */
export interface Reading {
  text?: string | null
  thought?: string | null
  /** Some of a tool call. */
  call?: string
  isRefusal?: boolean
  stop?: Stop
  /** The totals so far. */
  usage?: Usage
  /** What the prompt came to, where that is told before the reply. */
  promptUsage?: Usage
  /** The model has begun to think, of which it may show only a part. */
  isThinking?: boolean
  /** The provider's own bill. */
  costUsd?: number
  model?: string | null
  isError?: boolean
  /** Nothing but a bill can follow. */
  isLast?: boolean
  /** It only keeps the connection alive, and is no sign that the model is at work. */
  isFiller?: boolean
}

/** `event` is what the caller is sent, which may be nothing. */
export interface Chunk extends Reading {
  event: string
}
