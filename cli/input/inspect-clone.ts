import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { listForges } from '../../shared/config/repositories.ts'
import { commitAuthor, configFile, type ForgeConfig } from '../../shared/config/schema.ts'
import { parseJson } from '../../shared/contracts/parse.ts'
import { git } from '../../shared/git/run-git.ts'
import { readText } from './read-files.ts'

export interface Commands {
  setup: string[]
  validate: string[]
}

const NODE_TOOLS = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile', 'pnpm test'],
  ['yarn.lock', 'yarn install --frozen-lockfile', 'yarn test'],
  ['bun.lock', 'bun install --frozen-lockfile', 'bun run test'],
  ['package-lock.json', 'npm ci', 'npm test'],
  ['package.json', 'npm install --no-package-lock', 'npm test'],
] as const

/** A file, what it must hold, and the command that it then stands for. */
const OTHER_TOOLS = [
  ['Makefile', /^test\s*:/m, 'make test'],
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['uv.lock', /pytest/, 'uv run pytest'],
  ['pyproject.toml', /pytest/, 'python3 -m pytest'],
  ['pytest.ini', /^/, 'python3 -m pytest'],
  ['mix.exs', /^/, 'mix test'],
  ['gradlew', /^/, './gradlew test'],
  ['pom.xml', /^/, 'mvn --batch-mode test'],
] as const

const manifest = z.object({ scripts: z.object({ test: z.string() }) })

/** How the project in a folder is installed and tested, going by its files. */
export function findCommands(folder: string): Commands {
  const has = (name: string) => existsSync(join(folder, name))
  const read = (name: string) => readText(join(folder, name))
  const script = has('package.json') && manifest.safeParse(parseJson(read('package.json'))).data?.scripts.test
  const node = NODE_TOOLS.find(([name]) => has(name))
  // `npm init` writes a test script that only fails.
  if (node && script && !script.includes('no test specified'))
    return { setup: [node[1]], validate: [node[2]] }
  const other = OTHER_TOOLS.find(([name, content]) => has(name) && content.test(read(name)))
  return { setup: [], validate: other ? [other[2]] : [] }
}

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
  return (
    forge && {
      entry,
      tokenEnv: forge.tokenEnv,
      repository: `${url}${protocol === 'ssh:' ? prefix : ''}/${name}`,
    }
  )
}

function findKind(hostname: string, env: NodeJS.ProcessEnv): ForgeConfig['kind'] | undefined {
  if (/^github\.|\.ghe\.com$/.test(hostname)) return 'github'
  if (hostname === 'openagents.com') return 'openagents'
  if (/gitlab|bitbucket|azure/.test(hostname)) return undefined
  return /gitea|forgejo|^codeberg\.org$/.test(hostname) || env.GITEA_TOKEN ? 'gitea' : undefined
}

/** As `commitAuthor` takes it, from the user's git config. */
export async function findAuthor(clone: string): Promise<string | undefined> {
  const read = (key: string) =>
    git(clone, ['config', '--get', key]).then(
      (value) => value.trim(),
      () => '',
    )
  return commitAuthor.safeParse(`${await read('user.name')} <${await read('user.email')}>`).data
}
