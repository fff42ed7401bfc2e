import { compatible } from './providers/compatible.ts'
import { serve } from './providers/serve.ts'

export { PROVIDER_KEY } from './providers/key.ts'
export const MODEL = 'test-model'

const receipt = (tokens, reply) => ({ ...compatible.chat.usage({ tokens }), ...reply.usage })

/**
 * The "compatible" stand-in, for tests that are about no provider in particular: see `startStandIn`. Here a
 * request's `billed` is in the names of chat completions, `{ prompt_tokens, completion_tokens }`, on every
 * wire.
 */
export const startProvider = (script = undefined) => serve({ ...compatible, receipt }, script)

export const laneFor = (provider, model = {}, name = 'test-lane') => ({
  name,
  baseUrl: provider.baseUrl,
  apiKeyEnv: 'TEST_PROVIDER_KEY',
  models: {
    [MODEL]: {
      id: 'provider/test-model',
      inputUsdPerMTok: 1,
      outputUsdPerMTok: 1,
      maxOutputTokens: 1000,
      ...model,
    },
  },
})

export const bash = (command) => ({ calls: [['bash', { command }]] })
export const write = (path, content) => ({ calls: [['write', { filePath: path, content }]] })
/** A script that gives one reply per turn and then says that it is done. */
export const turns =
  (...replies) =>
  (request) =>
    replies[request.turn - 1] ?? { text: 'All done.' }
