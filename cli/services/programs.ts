import { realpath, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { entriesOf, findExecutables, foldersOnPath, reasonOf, wasInterrupted } from './executables.ts'
import { condaSource, debianSource } from './fetch-packages.ts'
import { cacheFolder, fillCache, findCached } from './program-cache.ts'
import {
  describeSystem,
  installAdvice,
  type Program,
  type ProgramName,
  type ProgramOptions,
  type Recipe,
  recipeFor,
  recipeForPostgres,
} from './program-catalog.ts'

const SOURCES = [
  { label: "Debian's packages", open: debianSource, absent: 'apt-get and dpkg-deb are not on PATH' },
  { label: 'conda-forge', open: condaSource, absent: 'micromamba is not on PATH' },
]

/** Installed, else cached, else fetched into the cache. Throws `program_missing` with what to run. */
export async function findProgram(name: ProgramName, options: ProgramOptions): Promise<Program> {
  const recipe = recipeFor(name)
  const [installed] = await findInstalled(recipe, options.env)
  if (installed) return { path: installed, root: undefined }
  const found = (await findCached(recipe, options.env)) ?? (await fetchProgram(recipe, options))
  if ('path' in found) return found
  const advice = installAdvice(name, await describeSystem())
  throw new OxfleetError(
    'program_missing',
    [`${recipe.title} is not installed and could not be fetched. ${advice}`, ...found.failures].join('\n'),
  )
}

/** The same search for one major version, since a data folder opens only under the one that made it. */
export async function findPostgresVersion(
  major: string,
  options: ProgramOptions,
): Promise<Program | undefined> {
  const recipe = recipeForPostgres(major)
  const present = [
    ...(await findInstalled(recipe, options.env)).map((path) => ({ path, root: undefined })),
    await findCached(recipeFor('postgres'), options.env),
    await findCached(recipe, options.env),
  ]
  for (const program of present) {
    if (program && (await majorVersionOf(program.path)) === major) return program
  }
  const found = await fetchProgram(recipe, options)
  return 'path' in found ? found : undefined
}

async function majorVersionOf(postgres: string): Promise<string | undefined> {
  const { stdout } = await execa(postgres, ['--version'], { env: {}, extendEnv: false, reject: false })
  return /\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]
}

async function fetchProgram(
  recipe: Recipe,
  options: ProgramOptions,
): Promise<Program | { failures: string[] }> {
  const failures: string[] = []
  for (const { label, open, absent } of SOURCES) {
    const unpack = await open(recipe, options.env)
    if (!unpack) {
      failures.push(`  ${label}: ${absent}`)
      continue
    }
    options.notify(`Fetching ${recipe.title} from ${label} into ${cacheFolder(options.env)} (first use only)`)
    try {
      return await fillCache(recipe, options, unpack)
    } catch (error) {
      // Ctrl-C must not set off the next download.
      if (wasInterrupted(error)) {
        throw new OxfleetError('interrupted', `Fetching ${recipe.title} was interrupted.`)
      }
      failures.push(`  ${label}: ${reasonOf(error).replaceAll('\n', '\n    ')}`)
    }
  }
  return { failures }
}

const HOMEBREW_PREFIXES = ['/opt/homebrew', '/home/linuxbrew/.linuxbrew']
const INTEL_MAC_HOMEBREW_PREFIX = '/usr/local'

/** Every usable installed copy, best first. */
async function findInstalled(recipe: Recipe, env: NodeJS.ProcessEnv): Promise<string[]> {
  const homebrew =
    process.platform === 'darwin' ? [...HOMEBREW_PREFIXES, INTEL_MAC_HOMEBREW_PREFIX] : HOMEBREW_PREFIXES
  const folders = [...foldersOnPath(env), ...homebrew.map((prefix) => join(prefix, 'bin'))]
  if (recipe.name !== 'postgres') return findExecutables(folders, recipe.executables)

  const links = await findExecutables([...folders, ...(await postgresFolders(homebrew))], recipe.executables)
  const usable: string[] = []
  for (const path of new Set(await Promise.all(links.map((link) => realpath(link))))) {
    const companions = await findExecutables([dirname(path)], recipe.companions)
    if (companions.length < recipe.companions.length) continue
    // Root runs Postgres as another user, who cannot reach a copy inside root's home.
    if (process.getuid?.() === 0 && !(await isOpenToAll(path))) continue
    usable.push(path)
  }
  return usable
}

/** Distributions keep Postgres off PATH so that major versions can coexist. */
async function postgresFolders(homebrew: readonly string[]): Promise<string[]> {
  const versions = await Promise.all([
    entriesOf('/usr/lib/postgresql'),
    entriesOf('/usr', 'pgsql-'),
    entriesOf('/usr/lib', 'postgresql'),
    ...homebrew.map((prefix) => entriesOf(join(prefix, 'opt'), 'postgresql')),
  ])
  return [
    ...versions.flat().map((folder) => join(folder, 'bin')),
    ...(await entriesOf('/usr/libexec', 'postgresql')),
  ]
}

export async function isOpenToAll(path: string): Promise<boolean> {
  if (((await stat(path)).mode & 0o001) === 0) return false
  return dirname(path) === path || isOpenToAll(dirname(path))
}
