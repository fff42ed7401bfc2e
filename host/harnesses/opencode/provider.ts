import type { Assignment } from '../../../shared/contracts/host-protocol.ts'

type Model = Assignment['model']

/** OpenCode has all of these SDKs built in. It keeps and returns signed reasoning by the provider's `id`. */
export function providerOf({ wire, signer }: Model): { id: string; npm: string } {
  if (wire === 'messages') return { id: 'anthropic', npm: '@ai-sdk/anthropic' }
  if (wire === 'responses') return { id: 'openai', npm: '@ai-sdk/openai' }
  if (signer === 'openrouter') return { id: 'openrouter', npm: '@openrouter/ai-sdk-provider' }
  return { id: signer ?? 'oxfleet', npm: '@ai-sdk/openai-compatible' }
}

/** The part of OpenCode's config that gives it the model. */
export function configureModel(model: Model, gatewayUrl: string, apiKey: string) {
  const { name, wire, images, reasoning, keptTokens, maxOutputTokens } = model
  const { id, npm } = providerOf(model)
  const entry = {
    id: model.id,
    tool_call: true,
    reasoning,
    modalities: { input: images ? ['text', 'image'] : ['text'], output: ['text'] },
    limit: { context: keptTokens + maxOutputTokens, input: keptTokens, output: maxOutputTokens },
    // Nothing is stored at the provider, so reasoning comes back with each request or is lost.
    ...(wire === 'responses' && reasoning && { options: { include: ['reasoning.encrypted_content'] } }),
  }
  const options = { baseURL: gatewayUrl, apiKey, headerTimeout: false, chunkTimeout: false }
  return {
    model: `${id}/${name}`,
    small_model: `${id}/${name}`,
    enabled_providers: [id],
    provider: { [id]: { npm, options, models: { [name]: entry } } },
    compaction: { reserved: 0 },
  }
}
