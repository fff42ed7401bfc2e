import { listForges } from '../../shared/config/repositories.ts'
import { configFile, type ForgeConfig } from '../../shared/config/schema.ts'

export interface FoundForge {
  entry: Pick<ForgeConfig, 'kind' | 'url'>
  tokenEnv: string
  /** The repository's address there, with no credentials. */
  repository: string
}

/** The forge of a clone's `origin`, by its host's name, or else by the token that is set. No request is made. */
export function findForge(origin: string, env: NodeJS.ProcessEnv): FoundForge | undefined {
  const address = origin.replace(/^([\w.-]+@[\w.-]+):(?!\/\/)\/?/, 'ssh://$1/')
  if (!URL.canParse(address)) return undefined
  const { protocol, host, hostname, pathname } = new URL(address)
  const [, prefix, name] = /^(.*)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(pathname) ?? []
  const kind = findKind(hostname, env)
  if (!kind || !name || !/^(https?|ssh):$/.test(protocol)) return undefined
  const url = protocol === 'ssh:' ? `https://${hostname}` : `${protocol}//${host}${prefix}`
  const entry = { kind, ...(url !== 'https://github.com' && { url }) }
  const [forge] = listForges(configFile.parse({ forges: [entry] }))
  return forge && { entry, tokenEnv: forge.tokenEnv, repository: `${url}/${name}` }
}

function findKind(hostname: string, env: NodeJS.ProcessEnv): ForgeConfig['kind'] | undefined {
  if (/^github\.|\.ghe\.com$/.test(hostname)) return 'github'
  if (hostname === 'openagents.com') return 'openagents'
  if (/gitlab|bitbucket|azure/.test(hostname)) return undefined
  return /gitea|forgejo|^codeberg\.org$/.test(hostname) || env.GITEA_TOKEN ? 'gitea' : undefined
}
