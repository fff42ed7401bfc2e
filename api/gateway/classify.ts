import { z } from 'zod'
import type { Fault } from '../../shared/contracts/lanes.ts'
import { parseJson } from '../../shared/contracts/parse.ts'
import { needsUser } from '../../shared/lanes/trouble.ts'
import type { Headers } from './read-limits.ts'
import { lenient } from './wires/json.ts'

const word = lenient(z.union([z.string(), z.number()]))
const detail = z.object({
  message: lenient(z.string()),
  type: word,
  code: word,
  status: word,
  availability: lenient(z.object({ code: word })),
  metadata: lenient(
    z.object({
      limit_source: word,
      error_type: word,
      /** What the provider behind OpenRouter said. */
      raw: lenient(z.string()),
      headers: lenient(z.record(z.string(), z.coerce.string())),
    }),
  ),
})
const wrapped = z.object({
  error: z.union([z.string().transform((message) => detail.parse({ message })), detail]),
})
// Gemini puts its error in an array, Groq and Responses put a stream's under a key of their own, and Cerebras leaves
// the wrapper out.
const anyError = z.union([
  wrapped.transform(({ error }) => error),
  z.tuple([wrapped]).transform(([{ error }]) => error),
  z.object({ x_groq: wrapped }).transform(({ x_groq }) => x_groq.error),
  z.object({ response: wrapped }).transform(({ response }) => response.error),
  detail,
])

/** The first rule whose words appear decides, whatever the status. A rule with `statuses` holds only for those. */
const RULES: { fault: Fault; words: RegExp; statuses?: number[] }[] = [
  { fault: 'throttled', words: /openrouter_in_flight_budget|(free|go|black)usagelimiterror/ },
  {
    fault: 'too_large',
    words:
      /context.(length|window|size)|(request|payload|entity).too.large|(prompt|input) (is )?too long|weight_exceeds_budget|reduce the length of the messages|input token count.* exceeds/,
  },
  {
    fault: 'out_of_credit',
    words:
      /insufficient.(quota|funds|credit|balance)|credit.balance|spend_limit|usage_limit_exceeded|specified api usage limit|billing_error|blocked_api_access|quota_for_entity|(credits|monthlylimit|userlimit)error|credits are depleted|(no|out of) credits?/,
  },
  { fault: 'out_of_credit', words: /limit exceeded|budget/, statuses: [403] },
  // Any provider's moderation concerns this request alone.
  { fault: 'bad_request', words: /flagged|moderation|content.(filter|policy)|prompt injection|guardrail/ },
  // These come as a 404 or a 403, though the model is there and the key is good.
  {
    fault: 'unsupported',
    words:
      /no endpoints found that|v1\/responses|not a chat model|item with id|previous.response|free.?tier.?error|free tier can only|missing.?session/,
  },
  {
    fault: 'model_gone',
    words:
      /model_(not_found|deprecated|decommissioned)|modelerror|unknown model|not a valid model|model \S+ (does not exist|not found|(is )?no longer|has been (deprecated|decommissioned|removed|retired))/,
  },
  {
    fault: 'bad_key',
    words: /invalid.api.key|api.key.(not valid|invalid)|incorrect api key|authentication_error/,
  },
  {
    fault: 'unsupported',
    words:
      /unsupported|not supported|does not support|unrecognized|unknown.(parameter|name|field)|extra inputs/,
    statuses: [400, 422],
  },
  { fault: 'bad_key', words: /\bkey\b|unauthori[sz]ed|permission/, statuses: [403] },
  { fault: 'overloaded', words: /overloaded|queue_exceeded/, statuses: [200, 429] },
  { fault: 'throttled', words: /rate.?limit|slow_down|resource_exhausted/, statuses: [200, 403, 503] },
]

const FOREIGN_SEAL = /invalid .(signature|data). in|encrypted.content|thought.signature|.thinking. block/i

const BY_STATUS: Record<number, Fault> = {
  401: 'bad_key',
  402: 'out_of_credit',
  // A firewall or a guardrail may dislike only this one request.
  403: 'unreachable',
  404: 'model_gone',
  408: 'overloaded',
  409: 'overloaded',
  410: 'model_gone',
  413: 'too_large',
  429: 'throttled',
  498: 'overloaded',
}

export interface Refusal {
  fault: Fault
  message: string
  /** OpenRouter repeats its limit headers in the body. */
  headers: Headers
  refusesSeals: boolean
}

/** What a provider's error means. `status` is 200 for one that came inside a reply. */
export function classify(status: number, body: string): Refusal {
  const error = anyError.safeParse(parseJson(body)).data
  const { type, code, availability, metadata } = error ?? {}
  const cause = metadata?.raw && (anyError.safeParse(parseJson(metadata.raw)).data?.message ?? metadata.raw)
  const message = [error?.message ?? body, cause].filter(Boolean).join(': ')
  const meant = status === 200 && typeof code === 'number' && code >= 400 && code < 600 ? code : status
  // An error may go on to quote the request, whose words must not take a lane out.
  const [opening] = message.slice(0, 200).split(/[{[]/)
  const words = [
    type,
    code,
    error?.status,
    availability?.code,
    metadata?.limit_source,
    metadata?.error_type,
    opening,
  ]
    .join(' ')
    .toLowerCase()
  const rule = RULES.find((rule) => (rule.statuses?.includes(meant) ?? true) && rule.words.test(words))
  const fault = rule?.fault ?? byStatus(meant)
  const headers = Object.entries(metadata?.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])
  return {
    // The key and the credit behind OpenRouter's are those of one of its providers, and it has others.
    fault: cause && needsUser(fault) ? byStatus(meant) : fault,
    message,
    headers: Object.fromEntries(headers),
    refusesSeals: meant === 400 && FOREIGN_SEAL.test(message.slice(0, 300)),
  }
}

function byStatus(status: number): Fault {
  if (status >= 300 && status < 400) return 'unreachable'
  return BY_STATUS[status] ?? (status >= 500 ? 'overloaded' : status >= 400 ? 'bad_request' : 'broken')
}
