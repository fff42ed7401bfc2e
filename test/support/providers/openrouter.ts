import { HABITS } from './formats/chat.ts'
import { hasBearer } from './key.ts'
import { listModels, MODELS } from './openrouter-models.ts'
import { ofType, partsOf } from './prompt.ts'

// The fee on what a user's own provider key spends: github.com/OpenRouterTeam/docs, byok.mdx
const BYOK_FEE = 0.05

/** The upstream's cost is there in either case, but only with `is_byok` does it come on top of `cost`. */
function usageOf(exchange, listUsd = exchange.listUsd) {
  const { isByok } = exchange.standIn
  return {
    ...HABITS.usage(exchange),
    cost: isByok ? listUsd * BYOK_FEE : listUsd,
    is_byok: isByok,
    cost_details: { upstream_inference_cost: listUsd },
  }
}

export const openrouter = {
  path: '/api/v1',
  wires: ['chat'],
  models: MODELS,
  settings: { isByok: false },
  pages: {
    '/models': () => ({ data: listModels() }),
    '/key': ({ billUsd }) => ({
      data: { limit: null, limit_remaining: null, limit_reset: null, usage: billUsd, is_free_tier: false },
    }),
  },
  isPublic: (route) => route === '/models',

  findKeyFault: (headers) => !hasBearer(headers) && { status: 401, message: 'User not found.' },
  // github.com/NousResearch/hermes-agent/pull/95590
  unknownModel: (id) =>
    id === 'stealth/ox-alpha'
      ? { message: `No endpoints found for ${id}.`, availability: { code: 'model_deprecated' } }
      : { status: 400, message: `${id} is not a valid model ID` },

  *findFaults(exchange) {
    const { model, prompt, size } = exchange
    if (!model.seesPictures && ofType('picture', partsOf(prompt)).length > 0) {
      yield { status: 404, message: 'No endpoints found that support image input' }
    }
    // Input and output together: github.com/OpenRouterTeam/docs, errors-and-debugging.mdx
    const wanted = size + (prompt.maxTokens ?? 0)
    if (wanted > model.window) {
      yield {
        message: `This endpoint's maximum context length is ${model.window} tokens. However, you requested about ${wanted} tokens.`,
        metadata: { error_type: 'context_length_exceeded' },
      }
    }
    for (const message of model.findFaults?.(exchange) ?? []) {
      yield {
        message,
        metadata: { raw: JSON.stringify(model.rawError(message)), provider_name: model.upstream },
      }
    }
  },

  // An upstream's cause is only in metadata.raw: github.com/microsoft/vscode/issues/279676
  errorBody: ({ status, message, metadata, availability }) => ({
    error: {
      code: status,
      message: metadata?.raw ? 'Provider returned error' : message,
      metadata,
      availability,
    },
  }),

  thinks: ({ model, body }) => model.thinks?.(body) ?? false,

  // A reply that ends in an error is free: github.com/OpenRouterTeam/docs, zero-completion-insurance.mdx
  charge: ({ listUsd, hasFailed, standIn }) =>
    hasFailed ? 0 : listUsd * (standIn.isByok ? 1 + BYOK_FEE : 1),

  chat: {
    comment: 'OPENROUTER PROCESSING',
    reasoning({ answer, model }) {
      const reasoning_details = (model.details?.(answer) ?? []).map((detail) => ({ ...detail, index: 0 }))
      return reasoning_details.length > 0 && { reasoning: answer.reasoning ?? null, reasoning_details }
    },
    usage: usageOf,
    // Whether asked for or not: github.com/OpenRouterTeam/docs, usage-accounting.mdx
    lastChunks: (finish, { usage }) => [
      finish,
      ...(usage ? [{ choices: [{ index: 0, delta: { content: '' }, finish_reason: null }], usage }] : []),
    ],
    failure: (exchange) => ({
      error: {
        code: 502,
        message: 'Provider disconnected unexpectedly',
        metadata: { error_type: 'provider_unavailable' },
      },
      choices: [{ index: 0, delta: { content: '' }, finish_reason: 'error' }],
      usage: exchange.usage && usageOf(exchange, 0),
    }),
  },
}
