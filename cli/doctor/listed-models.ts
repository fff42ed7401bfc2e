import { z } from 'zod'
import type { ModelEntry } from '../../shared/config/models.ts'

const stated = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined)
const tokens = stated(z.int32().positive())

/** OpenRouter gives dollars a token, as text, and -1 for a router whose price varies. */
const perMillion = z
  .string()
  .regex(/^\d[\d.e-]*$/)
  .transform((text) => Number((Number(text) * 1e6).toPrecision(9)))

const pricing = z.object({
  prompt: perMillion,
  completion: perMillion,
  input_cache_read: stated(perMillion),
  input_cache_write: stated(perMillion),
})

const toPrices = (given: z.infer<typeof pricing>) => ({
  inputUsdPerMTok: given.prompt,
  cachedInputUsdPerMTok: given.input_cache_read,
  cacheWriteUsdPerMTok: given.input_cache_write,
  outputUsdPerMTok: given.completion,
})

const tier = pricing.partial().extend({ min_prompt_tokens: tokens })

/** Every provider has names of its own for the same few facts. */
const item = z.object({
  id: z.string().max(200),
  owned_by: stated(z.string()),
  context_length: tokens,
  context_window: tokens,
  max_input_tokens: tokens,
  max_model_len: tokens,
  meta: stated(z.object({ n_ctx: tokens })),
  max_completion_tokens: tokens,
  max_tokens: tokens,
  top_provider: stated(z.object({ max_completion_tokens: tokens })),
  architecture: stated(z.object({ input_modalities: z.array(z.string()) })),
  pricing: stated(pricing.extend({ overrides: stated(z.array(tier)) })),
  supported_parameters: stated(z.array(z.string())),
})

export const listedModel = item.transform((model) => {
  const { pricing, supported_parameters: parameters } = model
  const tiers = pricing?.overrides?.flatMap(({ min_prompt_tokens: aboveTokens, ...override }) =>
    aboveTokens ? { aboveTokens, ...toPrices({ ...pricing, ...override }) } : [],
  )
  const traits: ModelEntry = {
    contextTokens:
      model.context_length ??
      model.context_window ??
      model.max_input_tokens ??
      model.max_model_len ??
      model.meta?.n_ctx,
    maxOutputTokens:
      model.top_provider?.max_completion_tokens ?? model.max_completion_tokens ?? model.max_tokens,
    images: model.architecture?.input_modalities.includes('image'),
    reasoning: parameters?.includes('reasoning'),
  }
  return {
    // Gemini lists its ids with this prefix, and takes them without.
    id: model.owned_by === 'google' ? model.id.replace(/^models\//, '') : model.id,
    /** llama.cpp serves its one model under any name. */
    takesAnyName: model.owned_by === 'llamacpp',
    usesTools: parameters?.includes('tools'),
    prices: pricing && { ...toPrices(pricing), tiers: tiers?.length ? tiers : undefined },
    traits,
  }
})
export type ListedModel = z.infer<typeof listedModel>

/** The entry of a provider's list that serves this id, which may be an alias of it. */
export function findListed(models: readonly ListedModel[], id: string): ListedModel | undefined {
  // OpenRouter adds a way of routing after a colon, and Ollama assumes a tag. A free variant is a model of its own.
  const spellings = [id.replace(/^models\//, ''), id.replace(/:(nitro|floor|exacto)$/, ''), `${id}:latest`]
  // Anthropic lists only the dated id of an alias.
  const undated = (listed: string) =>
    listed.startsWith('claude-') ? listed.replace(/-\d{8}$/, '') : undefined
  return (
    models.find((model) => model.id === id) ??
    models.find(
      (model) =>
        model.takesAnyName ||
        spellings.includes(model.id) ||
        undated(model.id) === id.replace(/-(latest|0)$/, ''),
    )
  )
}
