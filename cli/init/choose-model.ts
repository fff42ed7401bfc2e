import { findInCatalogue } from '../../shared/config/catalogue.ts'
import { type Prices, prices, pricesToday } from '../../shared/config/models.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { findListed, type ListedModel, listedModel } from '../doctor/listed-models.ts'
import { type Say, table } from '../output/terminal.ts'
import type { Provider } from './find-providers.ts'

const SHOWN = 15
const NOT_FOR_CHAT = /embed|whisper|dall-e|moderation|\b(tts|image|transcribe)\b/i

export interface Offer {
  provider: Provider
  model: ListedModel
}

export interface Talk {
  /** Gives undefined once there is nobody to answer. */
  ask(question: string): Promise<string | undefined>
  say: Say
}

export const mayKeepPrompts = ({ provider, model }: Offer): boolean =>
  !provider.isLocal && /stealth|preview|alpha|beta|\bexp\b|\bfree\b/i.test(model.id)

export function knownPrices({ provider, model }: Offer): Prices | undefined {
  if (provider.isLocal) return { inputUsdPerMTok: 0, outputUsdPerMTok: 0 }
  return model.prices ?? prices.safeParse(pricesToday(findInCatalogue(provider.preset, model.id) ?? {})).data
}

/** Zen keeps its free models for OpenCode's own client. */
const isReserved = ({ provider, model }: Offer): boolean =>
  provider.preset === 'zen' && /-free$|^big-pickle$/.test(model.id)

export async function chooseModel(
  providers: readonly Provider[],
  flags: { model?: string; provider?: string },
  talk: Talk,
): Promise<Offer> {
  const offers = providers
    .flatMap((provider) => provider.models.map((model) => ({ provider, model })))
    .filter((offer) => !isReserved(offer) && (offer.model.usesTools ?? !NOT_FOR_CHAT.test(offer.model.id)))
    .sort((a, b) => Number(!knownPrices(a)) - Number(!knownPrices(b)))
  const offer = flags.model
    ? findOffer(flags.model, offers, providers, flags.provider)
    : await pick(offers, providers, talk)
  if (!isReserved(offer)) return offer
  throw new OxfleetError(
    'no_model',
    `Zen serves "${offer.model.id}" only to OpenCode's own client. Choose a paid model.`,
  )
}

/** A provider that was `named`, or the only one that lists no models, may serve any. The latter gets no near miss of another's. */
function findOffer(
  id: string,
  offers: readonly Offer[],
  providers: readonly Provider[],
  named?: string,
): Offer {
  const listed = providers.flatMap((provider) => {
    const model = findListed(provider.models, id)
    return model ? { provider, model: { ...model, id } } : []
  })
  const offer = listed.find(({ model }) => model.usesTools ?? true)
  if (offer) return offer
  if (listed.length > 0)
    throw new OxfleetError('no_model', `"${id}" cannot use tools, which a harness needs.`)
  const hint = suggest(
    id,
    offers.map(({ model }) => model.id),
  )
  const [likely, other] = providers.filter(({ models }) => named || (models.length === 0 && !hint))
  if (likely && !other) return { provider: likely, model: listedModel.parse({ id }) }
  throw new OxfleetError(
    'no_model',
    `No provider lists "${id}"${hint || '.'} To use it all the same, add --provider.`,
  )
}

async function pick(
  offers: readonly Offer[],
  providers: readonly Provider[],
  { ask, say }: Talk,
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
  const rows = offers.slice(0, SHOWN).map((offer, n) => {
    const known = knownPrices(offer)
    return [
      n + 1,
      offer.model.id,
      offer.provider.preset,
      known ? `$${known.inputUsdPerMTok}, $${known.outputUsdPerMTok}` : 'not known',
      mayKeepPrompts(offer) ? 'a preview or free: may keep your prompts' : '',
    ]
  })
  const more = offers.length > SHOWN ? `\nand ${offers.length - SHOWN} more` : ''
  return `\n${table([['', 'MODEL', 'PROVIDER', 'A MILLION IN, OUT', ''], ...rows])}${more}\n`
}
