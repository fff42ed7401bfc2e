import { z } from 'zod'
import { errorCode } from './http.ts'

/** The formats in which models are asked: OpenAI's chat completions and Responses, and Anthropic's Messages. */
export const wireName = z.enum(['chat', 'messages', 'responses'])
export type WireName = z.infer<typeof wireName>

/** Below `/v1`, or a lane's `baseUrl`. */
export const WIRE_PATHS = {
  chat: '/chat/completions',
  messages: '/messages',
  responses: '/responses',
} as const satisfies Record<WireName, string>

const WIRE_HEADERS: Record<WireName, string[]> = {
  chat: [],
  messages: ['anthropic-version', 'anthropic-beta'],
  // For the newest models, Codex puts its tools among the input, and says so with this.
  responses: ['x-openai-internal-codex-responses-lite'],
}

/** The headers of a request that belong to its format, or to any, and so go with it to the provider. */
export function wireHeadersOf(
  request: { headers: Record<string, unknown> },
  wire?: WireName,
): Record<string, string> {
  const names = wire ? WIRE_HEADERS[wire] : Object.values(WIRE_HEADERS).flat()
  const given = names.filter((name) => request.headers[name])
  return Object.fromEntries(given.map((name) => [name, String(request.headers[name])]))
}

export const ANTHROPIC_VERSION = '2023-06-01'

/** How a reply that arrived whole came to its end. Only the first two are what a model was asked for. */
export const ending = z.enum(['answer', 'tools', 'cut_off', 'filtered', 'refused', 'garbled', 'empty'])
export type Ending = z.infer<typeof ending>

const UNFINISHED: Partial<Record<Ending, string>> = {
  cut_off: 'was cut off at its output limit',
  filtered: "was stopped by the provider's content filter",
  refused: 'was a refusal',
  garbled: 'had a tool call that the provider could not read',
  empty: 'had no words in it',
}

/** Goes on from "The reply". Undefined for a reply that is what was asked for. */
export const describeUnfinished = (how: Ending): string | undefined => UNFINISHED[how]

/** Text alone, which can be put in any format. */
export const plainConversation = z.object({
  system: z.string().optional(),
  turns: z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.string() })).min(1),
})
export type PlainConversation = z.infer<typeof plainConversation>

export const draftReply = z.union([
  z.object({ text: z.string() }),
  z.object({ code: errorCode, message: z.string() }),
])
export type DraftReply = z.infer<typeof draftReply>

/** A host's relay sends this header, and gets the reply as events of `replyFrame`, so it reads no format. */
export const RELAY_HEADER = 'x-oxfleet-relay'

/** `text` is for the harness, and so are `headers` if it has had none yet. */
const framed = { text: z.string(), headers: z.record(z.string(), z.string()) }

export const replyFrame = z.discriminatedUnion('kind', [
  /** Only keeps a connection alive. While it is not waiting, a provider is at work. */
  z.object({ kind: z.literal('filler'), isWaiting: z.boolean(), ...framed }),
  z.object({ kind: z.literal('words'), ...framed }),
  /** Here `text` is the bare words of a reply that is withheld, and is only for show. */
  z.object({ kind: z.literal('preview'), ...framed }),
  /** The step boundary: all that could set off a tool is in this frame. */
  z.object({ kind: z.literal('end'), ending, ...framed }),
  /** `status` and `json` are the error as a response of its own. `text` is empty where it cannot end a reply. */
  z.object({ kind: z.literal('error'), status: z.int(), json: z.string(), ...framed }),
])
export type ReplyFrame = z.infer<typeof replyFrame>
