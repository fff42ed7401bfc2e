import { expect, it } from 'vitest'
import { classify } from '../../../api/gateway/classify.ts'

const error = (fields) => ({ error: { message: 'No.', ...fields } })
const says = (message) => error({ message })
const QUOTA = 'You exceeded your current quota, please check your plan and billing details.'

const CASES = {
  throttled: [
    [429, error({ code: 'rate_limit_exceeded' })],
    [429, [error({ status: 'RESOURCE_EXHAUSTED', message: QUOTA })]],
    [429, { message: 'Tokens per minute limit exceeded', code: 'token_quota_exceeded' }],
    [429, error({ type: 'FreeUsageLimitError' })],
    [402, error({ metadata: { limit_source: 'openrouter_in_flight_budget' } })],
    [200, error({ code: 429 })],
    [200, error({ code: 'x', metadata: { error_type: 'rate_limit_exceeded' } })],
  ],
  overloaded: [
    [503, error({ code: 'server_is_overloaded' })],
    [529, error({ type: 'overloaded_error' })],
    [498, says('Flex capacity')],
    [429, { message: 'High traffic', code: 'queue_exceeded' }],
    [502, '<html>Bad gateway</html>'],
  ],
  out_of_credit: [
    [429, error({ type: 'insufficient_quota', message: QUOTA })],
    [429, error({ code: 'enforced_spend_limit_reached' })],
    [429, error({ code: '1113', message: 'Insufficient balance or no resource package.' })],
    [429, [error({ status: 'RESOURCE_EXHAUSTED', message: 'Your prepayment credits are depleted.' })]],
    [400, error({ code: 'blocked_api_access' })],
    [400, says('You have reached your specified API usage limits.')],
    [401, error({ type: 'CreditsError' })],
    [401, error({ type: 'MonthlyLimitError' })],
    [403, says('Key limit exceeded')],
    [402, says('Pay up')],
  ],
  bad_key: [
    [401, says('No auth')],
    [403, says('This key has been disabled')],
    [400, [says('API key not valid. Please pass a valid API key.')]],
  ],
  model_gone: [
    [404, error({ availability: { code: 'model_deprecated' } })],
    [404, says('No endpoints found for stealth/ox-alpha.')],
    [401, error({ type: 'ModelError' })],
    [400, error({ code: 'model_decommissioned' })],
  ],
  too_large: [
    [400, error({ code: 'context_length_exceeded' })],
    [429, error({ code: 'rate_limit_exceeded', message: 'Request too large for gpt-5 on tokens per min' })],
    [413, error({ code: 'rate_limit_exceeded' })],
    [402, error({ metadata: { limit_source: 'weight_exceeds_budget' } })],
  ],
  unsupported: [
    [404, says('No endpoints found that support image input')],
    [404, says('This model is only supported in v1/responses and not in v1/chat/completions.')],
    [404, says("Item with id 'rs_1' not found.")],
    [403, says("Error from provider (Console): OpenCode's free tier can only be used from within OpenCode")],
    [400, says("property 'reasoning_content' is unsupported")],
  ],
  bad_request: [
    [400, says('temperature must be at most 2')],
    [422, says('Invalid body: [{"content": "the test says: insufficient balance"}]')],
    [403, says('Your input was flagged')],
  ],
  unreachable: [
    [403, '<html>Blocked</html>'],
    [403, says('Request blocked')],
  ],
  broken: [[200, { x_groq: { error: 'over capacity' } }]],
}

it.each(Object.entries(CASES).flatMap(([fault, cases]) => cases.map((each) => [...each, fault])))(
  'takes %d with %j as %s',
  (status, body, fault) => {
    expect(classify(status, typeof body === 'string' ? body : JSON.stringify(body)).fault).toBe(fault)
  },
)

it("finds OpenRouter's limit headers in its body", () => {
  const body = JSON.stringify(error({ metadata: { headers: { 'X-RateLimit-Limit': '20' } } }))
  expect(classify(429, body)).toMatchObject({
    fault: 'throttled',
    message: 'No.',
    headers: { 'x-ratelimit-limit': '20' },
  })
})
