import { closeSync } from 'node:fs'
import { chmod, mkdir, mkdtemp, readlink, realpath, rm, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { execa } from 'execa'
import { pause } from '../../shared/runtime/timing.ts'
import { entriesOf, isExecutable, systemTool } from './executables.ts'
import { tryLockFile } from './locks.ts'
import type { Program, ProgramOptions, Recipe } from './program-catalog.ts'

const LOCK_POLL_MS = 200

/** Puts the program somewhere below `root` and gives the path of its executable. */
export type Unpack = (place: { cache: string; root: string }) => Promise<string>

export function cacheFolder(env: NodeJS.ProcessEnv, isRoot = process.getuid?.() === 0): string {
  if (env.OXFLEET_CACHE_DIR) return resolve(env.OXFLEET_CACHE_DIR)
  if (isRoot) return '/var/cache/oxfleet'
  return resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'oxfleet')
}

export async function findCached(recipe: Recipe, env: NodeJS.ProcessEnv): Promise<Program | undefined> {
  const cache = await realpath(cacheFolder(env)).catch(() => undefined)
  const path = cache && (await readlink(join(cache, recipe.cacheKey)).catch(() => undefined))
  // Launchers and conda builds hold absolute paths, so a cache that was moved or copied is a miss.
  if (!cache || !path?.startsWith(cache + sep) || !(await isExecutable(path))) return undefined
  return { path, root: join(cache, relative(cache, path).split(sep)[0] ?? '') }
}

/** One process fills the cache at a time; the others wait, and then find what it fetched. */
export async function fillCache(recipe: Recipe, options: ProgramOptions, unpack: Unpack): Promise<Program> {
  await createOpenFolder(cacheFolder(options.env))
  const cache = await realpath(cacheFolder(options.env))
  const lock = await waitForLock(join(cache, 'lock'))
  try {
    return (await findCached(recipe, options.env)) ?? (await addEntry(cache, recipe.cacheKey, unpack))
  } finally {
    closeSync(lock)
  }
}

/** A conda build cannot be renamed into place, so it is made where it stays and a link publishes it. */
async function addEntry(cache: string, key: string, unpack: Unpack): Promise<Program> {
  const abandoned = new RegExp(`/${key}(-\\w{6})?$`)
  for (const entry of await entriesOf(cache, key)) {
    if (abandoned.test(entry)) await removeEntry(entry)
  }
  const root = await mkdtemp(join(cache, `${key}-`))
  try {
    const path = await unpack({ cache, root })
    await execa(await systemTool('chmod'), ['-R', 'go=rX', root])
    await execa(path, ['--version'], { env: {}, extendEnv: false, stdin: 'ignore' })
    await symlink(path, join(cache, key))
    return { path, root }
  } catch (error) {
    await removeEntry(root)
    throw error
  }
}

const removeEntry = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 3 })

async function waitForLock(path: string): Promise<number> {
  for (;;) {
    const fd = await tryLockFile(path)
    if (fd !== undefined) return fd
    await pause(LOCK_POLL_MS)
  }
}

/** Only folders made here are opened up, whatever the umask; a folder of the user's keeps its mode. */
async function createOpenFolder(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true })
  if (first === undefined || process.getuid?.() !== 0) return
  for (let folder = path; folder.length >= first.length; folder = dirname(folder)) await chmod(folder, 0o755)
}
