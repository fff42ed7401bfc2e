import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Destination } from '../../shared/contracts/computer-terms.ts'

export interface PackageSettings {
  mirrors: Destination[]
  /** Files for a computer's home that send npm and pip to those mirrors that need no credentials. */
  homeFiles: Record<string, string>
}

const VARIABLES =
  /^(npm_config_registry|(corepack_npm|yarn)_registry|(pip|uv)_(extra_|default_)?index(_url)?|goproxy)$/i
const SETTING =
  /^\s*(?:(?:@[\w.-]+:)?registry|npmRegistryServer|(?:extra[-_])?index[-_]url|url|GOPROXY|<url>)[\s=:"']*(.*(?:\n[ \t]+http.*)*)/gm

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}

const urlsIn = (text: string): URL[] =>
  (text.match(/https?:\/\/[^\s"'<,|]+/g) ?? []).filter((url) => URL.canParse(url)).map((url) => new URL(url))

/** The mirrors that this machine's package managers are set to use. */
export function readPackageSettings(env: NodeJS.ProcessEnv): PackageSettings {
  const inHome = (...names: string[]) => names.map((name) => read(join(env.HOME ?? homedir(), name)))
  const npmrc = [
    ...inHome('.npmrc'),
    read(join(dirname(process.execPath), '../etc/npmrc')),
    read('/etc/npmrc'),
  ].join('\n')
  const pipConf = [...inHome('.config/pip/pip.conf', '.pip/pip.conf'), read('/etc/pip.conf')].join('\n')
  const others = inHome(
    '.yarnrc',
    '.yarnrc.yml',
    '.config/uv/uv.toml',
    '.cargo/config.toml',
    '.config/go/env',
    '.m2/settings.xml',
  )
  const values = [
    ...Object.entries(env).flatMap(([name, value = '']) => (VARIABLES.test(name) ? value : [])),
    ...[npmrc, pipConf, ...others].flatMap((text) =>
      [...text.matchAll(SETTING)].map(([, value = '']) => value),
    ),
  ]

  const isOpen = (url: URL | undefined): url is URL =>
    url?.username === '' && !npmrc.split('\n').some((line) => line.startsWith(`//${url.host}`))
  const [npm] = urlsIn(
    env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? /^\s*registry\s*=.*/m.exec(npmrc)?.[0] ?? '',
  )
  const [pip] = urlsIn(env.PIP_INDEX_URL ?? /^\s*index[-_]url\s*=.*/m.exec(pipConf)?.[0] ?? '')
  return {
    mirrors: values.flatMap(urlsIn).map(({ hostname, port, protocol }) => ({
      host: hostname,
      port: Number(port || (protocol === 'https:' ? 443 : 80)),
    })),
    homeFiles: {
      ...(isOpen(npm) && npm.host !== 'registry.npmjs.org' && { '.npmrc': `registry=${npm}\n` }),
      ...(isOpen(pip) && { '.config/pip/pip.conf': `[global]\nindex-url = ${pip}\n` }),
    },
  }
}
