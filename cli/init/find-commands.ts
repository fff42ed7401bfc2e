import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { parseJson } from '../../shared/contracts/parse.ts'
import { readText } from '../input/read-files.ts'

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
