import { PRESETS, type Preset } from '../../shared/config/presets.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { count } from '../../shared/text/text.ts'
import type { ListedModel } from '../doctor/listed-models.ts'
import { probeLane } from '../doctor/probe-lane.ts'
import { readLaneKey } from '../fleet/lane-keys.ts'
import type { Say } from '../output/terminal.ts'

export interface Provider {
  preset: string
  /** Where it is not the preset's own. */
  baseUrl: string | undefined
  /** A server of the user's own, which takes no key and sends no bill. */
  isLocal: boolean
  models: ListedModel[]
}

/**
 * The providers whose key is set and is not refused, and the local servers that are named, or whose address is set.
 * `OPENAI_BASE_URL` goes with `OPENAI_API_KEY`, `OLLAMA_BASE_URL` is Ollama's, and so on.
 */
export async function findProviders(env: NodeJS.ProcessEnv, say: Say, only?: string): Promise<Provider[]> {
  const presets = Object.entries<Preset>(PRESETS)
    .filter(([preset]) => preset === (only ?? preset))
    .map(([preset, { apiKeyEnv, baseUrl: usual }]) => {
      const urlEnv = `${apiKeyEnv?.replace(/_API_KEY$/, '') ?? preset.toUpperCase()}_BASE_URL`
      return { preset, apiKeyEnv, urlEnv, usual }
    })
  const wanted = presets.filter(({ apiKeyEnv, urlEnv }) => (apiKeyEnv ? env[apiKeyEnv] : only || env[urlEnv]))
  const found = await Promise.all(
    wanted.map(async ({ preset, apiKeyEnv, urlEnv, usual }) => {
      try {
        const given = readAddress(urlEnv, env, usual)
        const baseUrl = given ?? usual
        if (!baseUrl) throw new OxfleetError('no_address', `Set ${urlEnv} to its address.`)
        const { isKeyProven, models } = await probeLane(
          { preset, baseUrl, apiKeyEnv },
          readLaneKey({ name: preset, apiKeyEnv }, env),
        )
        const key = apiKeyEnv
          ? `${apiKeyEnv}: ${isKeyProven ? 'accepted' : 'not refused, but not proven'}; `
          : ''
        say(`${key}${preset} lists ${count(models.length, 'model')}.`)
        return { preset, baseUrl: given, isLocal: !apiKeyEnv, models }
      } catch (error) {
        if (!(error instanceof OxfleetError)) throw error
        say(`${apiKeyEnv ?? preset}: left out. ${messageOf(error)}`)
        return []
      }
    }),
  )
  if (found.flat().length > 0) return found.flat()
  const names = presets.flatMap(({ apiKeyEnv }) => apiKeyEnv ?? [])
  if (names.length === 0) {
    throw new OxfleetError('lane_unreachable', `Start ${only}, or set ${presets[0]?.urlEnv} to its address.`)
  }
  const locals = presets.flatMap(({ preset, apiKeyEnv }) => (apiKeyEnv ? [] : preset))
  const local = only ? '' : ` For a local server, give --provider one of ${locals.join(', ')}.`
  throw new OxfleetError(
    'key_missing',
    `${wanted.some(({ apiKeyEnv }) => apiKeyEnv) ? 'No provider key works' : 'No provider key is set'}. Export one of these, or put it in .env: ${names.join(', ')}.${local} \`oxfleet demo\` needs none.`,
  )
}

function readAddress(
  variable: string,
  env: NodeJS.ProcessEnv,
  usual: string | undefined,
): string | undefined {
  const given = env[variable]?.trim()
  if (!given) return undefined
  const url = URL.canParse(given) ? new URL(given) : undefined
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new OxfleetError('no_address', `${variable} must be an http or https URL, with no password in it.`)
  }
  // Some providers' own libraries take the address without its path.
  return url.pathname === '/' && usual ? url.origin + new URL(usual).pathname : given
}
