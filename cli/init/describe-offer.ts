import { findInCatalogue } from '../../shared/config/catalogue.ts'
import type { ModelEntry, Prices } from '../../shared/config/models.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { positive, prices } from '../input/flag-values.ts'
import { knownPrices, type Offer, type Talk } from './choose-model.ts'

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
  return insist(
    talk,
    question,
    prices,
    new OxfleetError('no_price', `${cause} Give its prices with --prices IN,OUT,CACHED.`),
  )
}

function askWindow({ provider, model }: Offer, talk: Talk): Promise<number> {
  const cause = `${provider.preset} does not state the window that ${model.id} runs with.`
  const question = `${cause} How many tokens is it set to? A harness needs 32768 or more: `
  return insist(
    talk,
    question,
    positive,
    new OxfleetError('no_window', `${cause} Give it with --context-tokens.`),
  )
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
