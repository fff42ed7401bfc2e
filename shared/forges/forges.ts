import { type ForgeSettings, type Location, listForges, locate } from '../config/repositories.ts'
import type { Config } from '../config/schema.ts'
import { invalidFields, OxfleetError } from '../errors/errors.ts'
import { hideUrlCredentials } from '../text/text.ts'
import type { Allowance } from './allowance.ts'
import type { Forge } from './forge.ts'
import { Gitea } from './gitea.ts'
import { GitHub } from './github.ts'
import { OpenAgents } from './openagents.ts'
import { Transport, type Write } from './transport.ts'

const KINDS = { github: GitHub, gitea: Gitea, openagents: OpenAgents }

/** The configured forges, with their tokens. */
export class Forges {
  readonly #config: Config
  readonly #env: NodeJS.ProcessEnv
  readonly #allowance: Allowance
  readonly #transports = new Map<string, Transport>()

  constructor(config: Config, env: NodeJS.ProcessEnv, allowance: Allowance) {
    this.#config = config
    this.#env = env
    this.#allowance = allowance
  }

  /** Throws `no_forge` for a repository that is on none. */
  locate(repository: string): Location {
    const location = locate(this.#config, repository)
    if (location) return location
    const message = `${hideUrlCredentials(repository)} is on none of the "forges" in oxfleet.yaml`
    throw invalidFields('no_forge', [{ field: 'repository', message }])
  }

  /** `guard` runs before each write. */
  open(repository: string, guard?: Write['guard']): Forge {
    const location = this.locate(repository)
    const { forge } = location
    const token = this.#tokenOf(forge)
    if (!token) {
      const message = `The forge ${forge.url} takes its token from ${forge.tokenEnv}, which is not set to one.`
      throw new OxfleetError('forge_token_refused', message)
    }
    const transport = this.#transports.get(forge.url) ?? new Transport(forge, token, this.#allowance)
    this.#transports.set(forge.url, transport)
    return new KINDS[forge.kind](location, transport, guard)
  }

  /** Makes git send each token to its own forge, with none in an argument or a file. */
  get gitEnv(): NodeJS.ProcessEnv {
    const env: NodeJS.ProcessEnv = {}
    let count = Number(process.env.GIT_CONFIG_COUNT) || 0
    for (const forge of listForges(this.#config)) {
      const authorization = this.basicAuthorization(forge)
      if (!authorization) continue
      // An empty value drops the headers of other configs, as a forge refuses a request with two tokens.
      for (const header of ['', `Authorization: ${authorization}`]) {
        env[`GIT_CONFIG_KEY_${count}`] = `http.${forge.url}/.extraHeader`
        env[`GIT_CONFIG_VALUE_${count}`] = header
        env.GIT_CONFIG_COUNT = String(++count)
      }
    }
    return env
  }

  /** As git and Git LFS send it. */
  basicAuthorization(forge: ForgeSettings): string | undefined {
    const token = this.#tokenOf(forge)
    return token && `Basic ${btoa(`x-access-token:${token}`)}`
  }

  #tokenOf({ tokenEnv }: ForgeSettings): string | undefined {
    const token = this.#env[tokenEnv]?.trim()
    return token && /^[!-~]+$/.test(token) ? token : undefined
  }
}
