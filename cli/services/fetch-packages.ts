import { mkdir, rm, stat, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { execa } from 'execa'
import { shellQuote } from '../../shared/text/text.ts'
import { entriesOf, findExecutables, findOnPath, isExecutable, wasInterrupted } from './executables.ts'
import type { Unpack } from './program-cache.ts'
import type { Recipe } from './program-catalog.ts'

const LISTS_FRESH_MS = 60 * 60_000
const COMMAND_TIMEOUT_MS = 10 * 60_000

// The hooks maintain the system's own apt state, which a private update must leave alone.
const APT_CONFIG = `#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Acquire::Languages "none";
Acquire::Retries "1";
Dir::Cache::pkgcache "pkgcache.bin";
`

type Run = (
  command: string,
  args: readonly string[],
  cwd?: string,
) => Promise<{ stdout: string; stderr: string }>

/** Undefined on a system without apt. */
export async function debianSource(recipe: Recipe, env: NodeJS.ProcessEnv): Promise<Unpack | undefined> {
  if (!(await findOnPath('apt-get', env)) || !(await findOnPath('dpkg-deb', env))) return undefined
  const run: Run = (command, args, cwd = '/') =>
    execa(command, args, {
      cwd,
      env: { ...env, LC_ALL: 'C' },
      extendEnv: false,
      stdin: 'ignore',
      timeout: COMMAND_TIMEOUT_MS,
    })

  return async ({ cache, root }) => {
    const apt = await openPrivateApt(join(cache, 'apt'), run)
    const downloads = join(root, 'downloads')
    await mkdir(downloads)
    await apt('apt-get', ['download', ...(await resolvePackages(recipe, apt))], downloads)
    for (const archive of await entriesOf(downloads)) await run('dpkg-deb', ['-x', archive, root])
    await rm(downloads, { recursive: true })
    return exposeExecutable(recipe, root)
  }
}

/** Package lists of our own need no root, and are there even in an image that ships none. */
async function openPrivateApt(folder: string, run: Run): Promise<Run> {
  const [config, lists, stamp] = [join(folder, 'apt.conf'), join(folder, 'lists'), join(folder, 'updated')]
  await mkdir(join(lists, 'partial'), { recursive: true })
  await writeFile(config, APT_CONFIG)
  const settings = ['-q', '-c', config, '-o', `Dir::State::Lists=${lists}`, '-o', `Dir::Cache=${folder}`]
  const apt: Run = (command, args, cwd) => run(command, [...settings, ...args], cwd)

  const updated = await stat(stamp).catch(() => undefined)
  if (updated && Date.now() - updated.mtimeMs < LISTS_FRESH_MS) return apt
  try {
    await apt('apt-get', ['-o', 'APT::Update::Error-Mode=any', 'update'])
    await writeFile(stamp, new Date().toISOString())
  } catch (error) {
    // One broken third-party source fails the update, although the lists that matter have arrived.
    const hasLists = (await entriesOf(lists)).some((list) => basename(list).includes('_Packages'))
    if (!hasLists || wasInterrupted(error)) throw error
  }
  return apt
}

async function resolvePackages(recipe: Recipe, apt: Run): Promise<string[]> {
  const wanted: string[] = []
  for (const name of recipe.debianPackages) {
    // `postgresql` is an empty package that names the release's major version.
    const depends = name === 'postgresql' ? (await apt('apt-cache', ['depends', name])).stdout : ''
    wanted.push(/Depends: (postgresql-\d+)/.exec(depends)?.[1] ?? name)
  }
  const { stdout } = await apt('apt-get', ['--simulate', '--no-install-recommends', 'install', ...wanted])
  return [...wanted, ...missingLibraries(stdout)]
}

/**
 * The libraries in a simulated install. The C library must match the system's loader; LLVM and Perl are
 * large, and serve only Postgres's JIT and Debian's cluster scripts.
 */
export function missingLibraries(simulation: string): string[] {
  return [...simulation.matchAll(/^Inst (z?lib\S+)/gm)]
    .flatMap((match) => match[1] ?? [])
    .filter((name) => !/^libc6|^libc-|^libllvm|^libz3|perl/.test(name))
}

async function exposeExecutable(recipe: Recipe, root: string): Promise<string> {
  const versions = await entriesOf(join(root, 'usr/lib/postgresql'))
  const folders = [...versions, join(root, 'usr')].map((folder) => join(folder, 'bin'))
  const [executable] = await findExecutables(folders, recipe.executables)
  if (!executable) throw new Error(`the packages hold no ${recipe.executables[0]}`)
  const libraries = await libraryFolders(root)
  if (libraries.length === 0) return executable

  const launchers = join(root, 'launchers')
  await mkdir(launchers)
  for (const target of [executable, ...(await findExecutables(folders, recipe.companions))]) {
    const script = `#!/bin/sh\nLD_LIBRARY_PATH=${shellQuote(libraries.join(':'))} exec ${shellQuote(target)} "$@"\n`
    await writeFile(join(launchers, basename(target)), script, { mode: 0o755 })
  }
  return join(launchers, basename(executable))
}

async function libraryFolders(root: string): Promise<string[]> {
  const folders: string[] = []
  for (const base of [join(root, 'usr/lib'), join(root, 'lib')]) {
    for (const folder of [base, ...(await entriesOf(base))]) {
      const files = await entriesOf(folder, 'lib')
      if (files.some((file) => /\.so(\.|$)/.test(basename(file)))) folders.push(folder)
    }
  }
  return folders
}

const CREATE_TIMEOUT_MS = 15 * 60_000

/** Undefined without micromamba. */
export async function condaSource(recipe: Recipe, env: NodeJS.ProcessEnv): Promise<Unpack | undefined> {
  // Its installer sets up a shell function and MAMBA_EXE, and may leave PATH alone.
  const fromShell = env.MAMBA_EXE && (await isExecutable(env.MAMBA_EXE)) ? env.MAMBA_EXE : undefined
  const micromamba = (await findOnPath('micromamba', env)) ?? fromShell
  if (!micromamba) return undefined

  return async ({ cache, root }) => {
    const [prefix, state] = [join(root, 'env'), join(cache, 'conda')]
    const channel = ['--override-channels', '--channel', 'conda-forge']
    await execa(
      micromamba,
      ['create', '--yes', '--root-prefix', state, '--prefix', prefix, ...channel, recipe.condaPackage],
      {
        // Files are hard links into the package folder, and their modes are changed afterwards.
        env: { ...env, CONDA_PKGS_DIRS: join(state, 'pkgs'), MAMBA_ROOT_PREFIX: state },
        extendEnv: false,
        stdin: 'ignore',
        timeout: CREATE_TIMEOUT_MS,
      },
    )
    const [executable] = await findExecutables([join(prefix, 'bin')], recipe.executables)
    if (!executable) throw new Error(`${recipe.condaPackage} holds no ${recipe.executables[0]}`)
    return executable
  }
}
