import { Document, isScalar, visit } from 'yaml'
import type { ModelEntry } from '../../shared/config/models.ts'
import { configFile } from '../../shared/config/schema.ts'
import { mayKeepPrompts, type Offer } from './choose-model.ts'
import type { Commands } from './find-commands.ts'
import type { FoundForge } from './find-forge.ts'

export interface Findings {
  offer: Offer
  entry: ModelEntry
  /** Its addresses: the clone's path from the config, and its address on the forge. */
  repositories: string[]
  commands: Commands
  forge: FoundForge | undefined
}

/** The text of a short `oxfleet.yaml`. It names variables, and holds no key. */
export function composeConfig({ offer, entry, repositories, commands, forge }: Findings): string {
  const { provider, model } = offer
  const { dispatchCostUsd, dailyCostUsd, chatConcurrency } = configFile.parse({}).budgets
  const lane = {
    name: provider.preset,
    preset: provider.preset,
    baseUrl: provider.baseUrl,
    models: { [model.id]: entry },
  }
  const entries = repositories.map((url) => ({ url, ...commands }))
  return [
    part(
      mayKeepPrompts(offer)
        ? 'A preview or free model: its provider may keep your prompts, and may withdraw it.'
        : 'The model that every task uses.',
      { model: model.id },
    ),
    part(
      entry.inputUsdPerMTok === undefined
        ? "Prices come from Oxfleet's catalogue. If yours differ, state inputUsdPerMTok and outputUsdPerMTok."
        : 'Prices are dollars per million tokens. The cost ceilings rest on them, so keep them true.',
      { lanes: [lane] },
    ),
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
