import { PRESETS, type Preset } from '../../shared/config/presets.ts'
import { messageOf, OxfleetError } from '../../shared/errors.ts'
import { count } from '../../shared/text.ts'
import { type ListedModel, probeLane } from '../doctor/probe-lane.ts'
import { readLaneKey } from '../fleet/lane-keys.ts'
import type { Say } from '../terminal.ts'

export interface Provider {
  preset: string
  /** Where it is not the preset's own. */
  baseUrl: string | undefined
  models: ListedModel[]
}

/** The providers whose key is set and is not refused. `OPENAI_BASE_URL` goes with `OPENAI_API_KEY`, and so on. */
export async function findProviders(env: NodeJS.ProcessEnv, say: Say, only?: string): Promise<Provider[]> {
  const presets = Object.entries<Preset>(PRESETS).filter(([preset]) => preset === (only ?? preset))
  const keyed = presets.flatMap(([preset, { apiKeyEnv, baseUrl }]) =>
    apiKeyEnv && env[apiKeyEnv] ? { preset, apiKeyEnv, usual: baseUrl } : [],
  )
  const found = await Promise.all(
    keyed.map(async ({ preset, apiKeyEnv, usual }) => {
      const urlEnv = apiKeyEnv.replace(/_API_KEY$/, '_BASE_URL')
      try {
        const given = readAddress(urlEnv, env, usual)
        const baseUrl = given ?? usual
        if (!baseUrl) throw new OxfleetError('no_address', `Set ${urlEnv} to its address.`)
        const { isKeyProven, models } = await probeLane(
          { preset, baseUrl, apiKeyEnv },
          readLaneKey({ name: preset, apiKeyEnv }, env),
        )
        say(
          `${apiKeyEnv}: ${isKeyProven ? 'accepted' : 'not refused, but not proven'}; ${preset} lists ${count(models.length, 'model')}.`,
        )
        return { preset, baseUrl: given, models }
      } catch (error) {
        if (!(error instanceof OxfleetError)) throw error
        say(`${apiKeyEnv}: left out. ${messageOf(error)}`)
        return []
      }
    }),
  )
  if (found.flat().length > 0) return found.flat()
  const names = presets.flatMap(([, { apiKeyEnv }]) => apiKeyEnv ?? [])
  throw new OxfleetError(
    'key_missing',
    `${keyed.length > 0 ? 'No provider key works' : 'No provider key is set'}. Export one of these, or put it in .env: ${names.join(', ')}. \`oxfleet demo\` needs none.`,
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
