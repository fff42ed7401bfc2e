import { hideUrlCredentials } from '../text/text.ts'
import { type Config, type ForgeConfig, landingRules, pullRequests } from './schema.ts'

/** A configured forge with its defaults filled in. */
export type ForgeSettings = Required<Omit<ForgeConfig, 'app'>> & Pick<ForgeConfig, 'app'> & { apiUrl: string }

/** A repository on a configured forge. */
export interface Location {
  forge: ForgeSettings
  /** With the groups that it lies in, if they are nested. */
  owner: string
  name: string
  /** The same however the repository's address is spelled. */
  key: string
}

const UNLIMITED = { readsPerMinute: null, writeLimits: [], pullRequestLimits: [], pushLimits: [] }

const DEFAULTS = {
  github: {
    url: 'https://github.com',
    tokenEnv: 'GITHUB_TOKEN',
    readsPerMinute: 600,
    writeLimits: [
      { writes: 1, seconds: 1 },
      { writes: 80, seconds: 60 },
      { writes: 500, seconds: 3600 },
    ],
    // GitHub states no limit for these, but has refused the tenth in a row.
    pullRequestLimits: [{ writes: 8, seconds: 60 }],
    // It advises six a minute.
    pushLimits: [
      { writes: 1, seconds: 1 },
      { writes: 30, seconds: 300 },
    ],
  },
  gitea: { url: '', tokenEnv: 'GITEA_TOKEN', ...UNLIMITED },
  openagents: { url: 'https://openagents.com', tokenEnv: 'OPENAGENTS_TOKEN', ...UNLIMITED },
}

export function listForges(config: Pick<Config, 'forges'>): ForgeSettings[] {
  return config.forges.map((given) => {
    const forge = { ...DEFAULTS[given.kind], ...given }
    const { origin, pathname } = new URL(forge.url)
    const url = (origin + pathname)
      .replace(/(\/api\/v\d)?\/*$/, '')
      .replace(/^https:\/\/api\.(github\.com|[^./]+\.ghe\.com)$/, 'https://$1')
    return { ...forge, url, apiUrl: forge.kind === 'github' ? gitHubApiOf(url) : `${url}/api/v1` }
  })
}

const gitHubApiOf = (url: string): string =>
  /^https:\/\/(github\.com|[^./]+\.ghe\.com)$/.test(url) ? url.replace('//', '//api.') : `${url}/api/v3`

/** Undefined for a path, or an address on no configured forge. SSH addresses are matched by their host's name. */
export function locate(config: Pick<Config, 'forges'>, repository: string): Location | undefined {
  const address = repository.replace(/^([\w.-]+@[\w.-]+):(?!\/\/)\/?/, 'ssh://$1/')
  if (!URL.canParse(address)) return undefined
  const { protocol, origin, hostname, pathname } = new URL(address)
  const found = listForges(config).flatMap((forge) => {
    const place = new URL(forge.url)
    const prefix = place.pathname.replace(/\/?$/, '/')
    const isUnder = pathname.startsWith(prefix)
    if (protocol === 'ssh:' ? place.hostname !== hostname : place.origin !== origin || !isUnder) return []
    const path = pathname.slice(isUnder ? prefix.length : 1)
    const [, owner, name] = /^([\w.-]+(?:\/[\w.-]+)*)\/([\w.-]+?)(?:\.git)?\/*$/.exec(path) ?? []
    return owner && name ? { forge, owner, name, key: `${forge.url}/${owner}/${name}`.toLowerCase() } : []
  })
  return found.sort((a, b) => a.owner.length - b.owner.length)[0]
}

/** The same for the usual spellings of one repository's address or path. */
export const identify = (config: Pick<Config, 'forges'>, repository: string): string =>
  locate(config, repository)?.key ??
  hideUrlCredentials(repository)
    .replace(/^file:\/\//, '')
    .replace(/(\/?\.git)?\/*$/, '')

export const isSameRepository = (config: Pick<Config, 'forges'>, a: string, b: string): boolean =>
  identify(config, a) === identify(config, b)

/** The config's `repositories` entry. */
export const findDefaults = (config: Config, repository: string) =>
  config.repositories.find(({ url }) => isSameRepository(config, url, repository))

export const pullRequestRules = (config: Config, repository: string) =>
  findDefaults(config, repository)?.pullRequests ?? pullRequests.parse({})

/** A forge merges one pull request at a time, so its target would pass through the middle of a batch, and might stay there. */
export function landingRulesOf(config: Config, repository: string) {
  const rules = findDefaults(config, repository)?.land ?? landingRules.parse({})
  return { ...rules, batch: rules.batch ?? (locate(config, repository) ? 1 : 25) }
}

/** A repository on a configured forge is reached over HTTP, where its token counts, even by an SSH address. */
export function overHttp(config: Pick<Config, 'forges'>, repository: string): string {
  const location = locate(config, repository)
  return location ? `${location.forge.url}/${location.owner}/${location.name}.git` : repository
}
