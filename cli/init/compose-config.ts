import { Document, isScalar, visit } from 'yaml'
import { findInCatalogue } from '../../shared/config/catalogue.ts'
import type { ModelEntry, Prices } from '../../shared/config/models.ts'
import { DEFAULT_PROFILE } from '../../shared/config/profiles.ts'
import { configFile } from '../../shared/config/schema.ts'
import { type AgentName, DEFAULT_HARNESS } from '../../shared/contracts/harnesses.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { positive, prices } from '../input/flag-values.ts'
import type { Commands, FoundForge } from '../input/inspect-clone.ts'
import { knownPrices, mayKeepPrompts, type Offer, type Talk } from './choose-model.ts'

const USUAL_OUTPUT_TOKENS = 16_000

export interface ModelFlags {
  model?: string
  prices?: Prices
  contextTokens?: number
}

/**
 * The model's entry in its lane. It leaves out what the catalogue knows, which then stays current. A price is never
 * guessed, since the cost ceilings rest on it.
 */
export async function describeOffer(offer: Offer, flags: ModelFlags, talk: Talk): Promise<ModelEntry> {
  const { provider, model } = offer
  const { maxOutputTokens, ...traits } = model.traits
  const isCatalogued =
    !model.prices && findInCatalogue(provider.preset, model.id)?.inputUsdPerMTok !== undefined
  const deployment =
    provider.preset === 'azure' && !flags.model
      ? await talk.ask(`What is your deployment of ${model.id} called? [${model.id}] `)
      : undefined
  return {
    id: deployment && deployment !== model.id ? deployment : undefined,
    ...(flags.prices ?? (isCatalogued ? {} : (knownPrices(offer) ?? (await askPrices(offer, talk))))),
    ...traits,
    contextTokens:
      flags.contextTokens ??
      traits.contextTokens ??
      (provider.isLocal ? await askWindow(offer, talk) : undefined),
    maxOutputTokens: maxOutputTokens && maxOutputTokens < USUAL_OUTPUT_TOKENS ? maxOutputTokens : undefined,
  }
}

function askPrices({ provider, model }: Offer, talk: Talk): Promise<Prices> {
  const cause = `Neither ${provider.preset} nor the catalogue states what ${model.id} costs.`
  const question = `${cause} Dollars per million tokens in, out, and read from its cache if it has one, such as 1.25,10,0.125: `
  const unanswered = new OxfleetError('no_price', `${cause} Give its prices with --prices IN,OUT,CACHED.`)
  return insist(talk, question, prices, unanswered)
}

function askWindow({ provider, model }: Offer, talk: Talk): Promise<number> {
  const cause = `${provider.preset} does not state the window that ${model.id} runs with.`
  const question = `${cause} How many tokens is it set to? A harness needs 32768 or more: `
  const unanswered = new OxfleetError('no_window', `${cause} Give it with --context-tokens.`)
  return insist(talk, question, positive, unanswered)
}

async function insist<T>(
  { ask, say }: Talk,
  question: string,
  read: (answer: string) => T,
  unanswered: Error,
) {
  for (;;) {
    const answer = await ask(question)
    if (answer === undefined) throw unanswered
    try {
      return read(answer)
    } catch (error) {
      say(messageOf(error))
    }
  }
}

export interface Findings {
  offer: Offer
  entry: ModelEntry
  harness?: AgentName
  /** Its addresses: the clone's path from the config, and its address on the forge. */
  repositories: string[]
  commands: Commands
  review: boolean
  commitAuthor?: string | undefined
  forge: FoundForge | undefined
}

/** The text of a short `oxfleet.yaml`. It names variables, and holds no key. */
export function composeConfig(findings: Findings): string {
  const {
    offer,
    entry,
    harness = DEFAULT_HARNESS,
    repositories,
    commands,
    review,
    commitAuthor,
    forge,
  } = findings
  const { provider, model } = offer
  const { dispatchCostUsd, dailyCostUsd, chatConcurrency } = configFile.parse({}).budgets
  const lane = {
    name: provider.preset,
    preset: provider.preset,
    baseUrl: provider.baseUrl,
    models: { [model.id]: entry },
  }
  const entries = repositories.map((url) => ({ url, ...commands, review, commitAuthor }))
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
    harness !== DEFAULT_HARNESS &&
      part('The program that works each task.', { profiles: [{ name: DEFAULT_PROFILE, harness }] }),
    part('The most that a dispatch and a day may cost, and how many tasks run at once.', {
      budgets: { dispatchCostUsd, dailyCostUsd, chatConcurrency },
    }),
    entries.length > 0 &&
      part(
        '`setup` runs before each task, and its work is accepted only if `validate` passes.\n# With `review: true`, a second harness then reviews it.',
        {
          repositories: entries,
        },
      ),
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
