import { isDeepStrictEqual } from 'node:util'
import {
  type ForgeSettings,
  type Location,
  listForges,
  locate,
  pullRequestRules,
} from '../config/repositories.ts'
import type { Config } from '../config/schema.ts'
import { invalidFields } from '../errors/errors.ts'
import { listRefs } from '../git/remote-refs.ts'
import { git } from '../git/run-git.ts'
import { hideUrlCredentials } from '../text/text.ts'
import type { Forge } from './contract/forge.ts'
import { openGitea } from './gitea/gitea.ts'
import { openGitHub } from './github/github.ts'
import { openOpenAgents } from './openagents/openagents.ts'
import type { Opening } from './rest/api.ts'
import type { Allowance } from './transport/allowance.ts'
import { Transport } from './transport/transport.ts'

const KINDS = { github: openGitHub, gitea: openGitea, openagents: openOpenAgents }

/** The configured forges, with their tokens. */
export class Forges {
  readonly #config: Config
  readonly #env: NodeJS.ProcessEnv
  readonly #allowance: Allowance
  readonly #transports = new Map<string, { terms: unknown; transport: Transport }>()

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

  open(repository: string, options: Pick<Opening, 'guard' | 'isRoutine'> = {}): Forge {
    const location = this.locate(repository)
    const { ignoreChecks } = pullRequestRules(this.#config, repository)
    const ask = async (args: readonly string[]) => git('/', args, { env: await this.gitEnv() })
    return KINDS[location.forge.kind]({
      ...options,
      location,
      transport: this.#transportOf(location.forge),
      isIgnoredCheck: (name) =>
        ignoreChecks.some((one) => (one.endsWith('*') ? name.startsWith(one.slice(0, -1)) : name === one)),
      listBranches: () => listRefs({ ask }, repository, ['refs/heads/*']),
    })
  }

  /** Such as "the token in GITHUB_TOKEN". */
  nameCredentials(repository: string): string {
    return this.#transportOf(this.locate(repository).forge).credentials.name
  }

  /** Waits for room under the forge's `pushLimits`, or throws `Throttled`. `name` tells one push from another. */
  takePush(repository: string, name: string): Promise<void> {
    const { forge, key } = this.locate(repository)
    return this.#transportOf(forge).pacing.takePush(key, name)
  }

  /** Makes git send each token to its own forge, with none in an argument or a file. */
  gitEnv = async (): Promise<NodeJS.ProcessEnv> => {
    const env: NodeJS.ProcessEnv = {}
    let count = Number(process.env.GIT_CONFIG_COUNT) || 0
    for (const forge of listForges(this.#config)) {
      const authorization = await this.basicAuthorization(forge)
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

  /** As git and Git LFS send it. Why there is none is left for a call to the API to say. */
  basicAuthorization(forge: ForgeSettings): Promise<string | undefined> {
    return this.#transportOf(forge)
      .credentials.token()
      .then(
        (token) => `Basic ${btoa(`x-access-token:${token}`)}`,
        () => undefined,
      )
  }

  /** A new one is made when the config has changed its settings or its secret. */
  #transportOf(forge: ForgeSettings): Transport {
    const terms = [forge, this.#env[forge.app?.privateKeyEnv ?? forge.tokenEnv]]
    const known = this.#transports.get(forge.url)
    if (known && isDeepStrictEqual(known.terms, terms)) return known.transport
    const transport = new Transport(forge, this.#env, this.#allowance)
    this.#transports.set(forge.url, { terms, transport })
    return transport
  }
}
