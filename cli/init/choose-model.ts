import { DEFAULT_MODEL } from '../../shared/config/schema.ts'
import { messageOf, OxfleetError } from '../../shared/errors.ts'
import { suggest } from '../../shared/parse.ts'
import type { ListedModel } from '../doctor/probe-lane.ts'
import { type Prices, prices } from '../flag-values.ts'
import { type Say, table } from '../terminal.ts'
import type { Provider } from './find-providers.ts'

const SHOWN = 15
const NOT_FOR_CHAT = /embed|whisper|dall-e|moderation|\b(tts|image|transcribe)\b/i

export interface Offer {
  provider: Provider
  model: ListedModel
}

export type Choice = Offer & { prices: Prices }

/** Gives undefined once there is nobody to answer. */
export type Ask = (question: string) => Promise<string | undefined>

export const mayKeepPrompts = ({ id }: ListedModel): boolean =>
  /stealth|preview|alpha|beta|\bexp\b|\bfree\b/i.test(id)

/** A price is never guessed, since the cost ceilings rest on it. */
export async function chooseModel(
  providers: readonly Provider[],
  flags: { model?: string; provider?: string; prices?: Prices },
  talk: { ask: Ask; say: Say },
): Promise<Choice> {
  const offers = providers
    .flatMap((provider) => provider.models.map((model) => ({ provider, model })))
    .filter(({ model }) => model.supported_parameters?.includes('tools') ?? !NOT_FOR_CHAT.test(model.id))
    .sort((a, b) => Number(b.model.id === DEFAULT_MODEL) - Number(a.model.id === DEFAULT_MODEL))
  const offer = flags.model
    ? findOffer(flags.model, offers, providers, flags.provider)
    : await pick(offers, providers, talk)
  const { pricing } = offer.model
  const stated = pricing && { inputUsdPerMTok: pricing.prompt, outputUsdPerMTok: pricing.completion }
  return { ...offer, prices: flags.prices ?? stated ?? (await askPrices(offer, talk)) }
}

/** A provider that was `named`, or the only one that lists no models, may serve any. The latter gets no near miss of another's. */
function findOffer(
  id: string,
  offers: readonly Offer[],
  providers: readonly Provider[],
  named?: string,
): Offer {
  const listed = providers.flatMap((provider) =>
    provider.models.flatMap((model) => (model.id === id ? { provider, model } : [])),
  )
  const offer = listed.find(({ model }) => model.supported_parameters?.includes('tools') ?? true)
  if (offer) return offer
  if (listed.length > 0)
    throw new OxfleetError('no_model', `"${id}" cannot use tools, which a harness needs.`)
  const hint = suggest(
    id,
    offers.map(({ model }) => model.id),
  )
  const [likely, other] = providers.filter(({ models }) => named || (models.length === 0 && !hint))
  if (likely && !other) return { provider: likely, model: { id } }
  throw new OxfleetError(
    'no_model',
    `No provider lists "${id}"${hint || '.'} To use it all the same, add --provider.`,
  )
}

async function pick(
  offers: readonly Offer[],
  providers: readonly Provider[],
  { ask, say }: { ask: Ask; say: Say },
): Promise<Offer> {
  for (let matches = offers; ; ) {
    if (matches.length > 0) say(describeOffers(matches))
    const answer = await ask('Which model? Give its number or id, or a part of an id to search for: ')
    if (answer === undefined)
      throw new OxfleetError('no_model', 'No model was chosen. Name one with --model.')
    const chosen = /^\d+$/.test(answer)
      ? matches.slice(0, SHOWN)[Number(answer) - 1]
      : offers.find(({ model }) => model.id === answer)
    if (chosen) return chosen
    matches = offers.filter(({ model }) => model.id.toLowerCase().includes(answer.toLowerCase()))
    if (matches.length > 0 || !answer) continue
    if (/\D/.test(answer) && providers.some(({ models }) => models.length === 0))
      return findOffer(answer, offers, providers)
    say(`No model's id has "${answer}" in it.`)
  }
}

function describeOffers(offers: readonly Offer[]): string {
  const rows = offers
    .slice(0, SHOWN)
    .map(({ provider, model }, n) => [
      String(n + 1),
      model.id,
      provider.preset,
      model.pricing ? `$${model.pricing.prompt}, $${model.pricing.completion}` : 'not stated',
      mayKeepPrompts(model) ? 'a preview or free: may keep your prompts' : '',
    ])
  const more = offers.length > SHOWN ? `\nand ${offers.length - SHOWN} more` : ''
  return `\n${table([['', 'MODEL', 'PROVIDER', 'A MILLION IN, OUT', ''], ...rows])}${more}\n`
}

async function askPrices({ provider, model }: Offer, { ask, say }: { ask: Ask; say: Say }): Promise<Prices> {
  const cause = `${provider.preset} does not state what ${model.id} costs.`
  for (;;) {
    const answer = await ask(`${cause} Dollars per million tokens in and out, such as 1.25,10: `)
    if (answer === undefined)
      throw new OxfleetError('no_price', `${cause} Give its prices with --prices IN,OUT.`)
    try {
      return prices(answer)
    } catch (error) {
      say(messageOf(error))
    }
  }
}
