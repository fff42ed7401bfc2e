import { Document, isScalar, visit } from 'yaml'
import { configFile } from '../../shared/config/schema.ts'
import { type Choice, mayKeepPrompts } from './choose-model.ts'
import type { Commands } from './find-commands.ts'
import type { FoundForge } from './find-forge.ts'

const USUAL_OUTPUT_TOKENS = 16_000

export interface Findings {
  choice: Choice
  /** Its addresses: the clone's path from the config, and its address on the forge. */
  repositories: string[]
  commands: Commands
  forge: FoundForge | undefined
}

/** The text of a short `oxfleet.yaml`. It names variables, and holds no key. */
export function composeConfig({ choice, repositories, commands, forge }: Findings): string {
  const { provider, model, prices } = choice
  const { dispatchCostUsd, dailyCostUsd, chatConcurrency } = configFile.parse({}).budgets
  const outputLimit = model.top_provider?.max_completion_tokens
  const terms = {
    ...prices,
    cachedInputUsdPerMTok: model.pricing?.input_cache_read,
    contextTokens: model.context_length,
    maxOutputTokens: outputLimit && outputLimit < USUAL_OUTPUT_TOKENS ? outputLimit : undefined,
  }
  const lane = {
    name: provider.preset,
    preset: provider.preset,
    baseUrl: provider.baseUrl,
    models: { [model.id]: terms },
  }
  const entries = repositories.map((url) => ({ url, ...commands }))
  return [
    part(
      mayKeepPrompts(model)
        ? 'A preview or free model: its provider may keep your prompts, and may withdraw it.'
        : 'The model that every task uses.',
      { model: model.id },
    ),
    part('Prices are dollars per million tokens. The cost ceilings rest on them, so keep them true.', {
      lanes: [lane],
    }),
    part('The most that a dispatch and a day may cost, and how many tasks run at once.', {
      budgets: { dispatchCostUsd, dailyCostUsd, chatConcurrency },
    }),
    entries.length > 0 &&
      part('`setup` runs before each task, and its work is accepted only if `validate` passes.', {
        repositories: entries,
      }),
    forge &&
      part(`For backlogs and pull requests, with the token in ${forge.tokenEnv}.`, { forges: [forge.entry] }),
  ]
    .filter(Boolean)
    .join('\n')
}

function part(comment: string, value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false })
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar)
    },
  })
  return `# ${comment}\n${document.toString({ flowCollectionPadding: false })}`
}
