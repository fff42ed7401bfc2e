import { existsSync, lstatSync, readlinkSync } from 'node:fs'
import { chmod, chown, copyFile, link, mkdtemp, readdir, rm, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, join } from 'node:path'
import { Mirrors } from '../../shared/git/mirror.ts'
import { startProgram } from '../../shared/launch/run-program.ts'
import { readPackageSettings } from '../network/package-settings.ts'
import { allowedEnv, certificateEnv, searchPath } from './environment.ts'
import { makeFolder, removeFolder } from './folders.ts'
import {
  type Computer,
  type Env,
  harnessOwner,
  type Owner,
  type Program,
  type Sandbox,
  type Terms,
} from './sandbox.ts'
import { endStrays, STRAY_MARK, signalStrays } from './strays.ts'
import { isWithin } from './visible-paths.ts'

interface Options {
  folder: string
  programs: { ripgrep: Program }
  env: NodeJS.ProcessEnv
}

/** Runs programs as they are, but still with a clean environment and never as root. */
export async function noSandbox({ folder, programs, env }: Options): Promise<Sandbox> {
  const owner = harnessOwner()
  const base = owner ? await borrowFolder(folder, owner) : folder
  const copies = new Map<string, Promise<string>>()
  async function copyOut(path: string): Promise<string> {
    const copy = join(base, 'bin', basename(path))
    await makeFolder(dirname(copy))
    await link(path, copy).catch(() => copyFile(path, copy))
    return copy
  }
  async function reachable(path: string): Promise<string> {
    if (owner && !copies.has(path)) copies.set(path, copyOut(path))
    return copies.get(path) ?? path
  }
  // Root's own Node, such as nvm's, is out of reach as well.
  const isNodePrivate = isWithin(process.execPath, env.HOME ?? homedir())
  const lastResorts = [
    programs.ripgrep.root ? programs.ripgrep.path : await reachable(programs.ripgrep.path),
    ...(isNodePrivate ? [await reachable(process.execPath)] : []),
  ]
  const PATH = [...new Set([...searchPath(env), ...lastResorts.map(dirname)])].join(delimiter)
  return {
    root: join(base, 'work'),
    mirrors: new Mirrors(join(base, 'mirrors')),
    owner,
    isConfined: false,
    overlays: false,
    homeFiles: readPackageSettings(env).homeFiles,
    open: async (terms) => plainComputer(terms, { ...allowedEnv(env), ...certificateEnv(env), PATH }, owner),
    async reach({ path, root }) {
      // Its helpers lie beside it.
      const beside = root ? await readdir(dirname(path)) : []
      await Promise.all(beside.map((name) => reachable(join(dirname(path), name))))
      return reachable(path)
    },
    async setApart(program, folder) {
      const path = await reachable(program)
      return {
        folder,
        launch: (args, env) => ({
          argv: [path, ...args],
          env: { ...env, [STRAY_MARK]: folder },
          cwd: '/',
          owner,
        }),
      }
    },
  }
}

/** Only a folder: it has the machine's network, and no limits. */
function plainComputer({ folder, mirror }: Terms, env: Env, owner: Owner | undefined): Computer {
  const own = (name: string) => join(folder, name)
  const paths = {
    workspace: own('workspace'),
    home: own('home'),
    tmp: own('tmp'),
    given: own('given'),
    mirror,
  }
  let commands = 0
  const launch: Computer['launch'] = (argv, env) => ({
    argv,
    env: { ...env, [STRAY_MARK]: folder },
    cwd: paths.workspace,
    owner,
  })
  const endPrograms = () => endStrays(folder)
  return {
    paths,
    env: { ...env, TMPDIR: paths.tmp },
    lost: new AbortController().signal,
    launch,
    house: async (argv, env, listeners) =>
      startProgram({ ...launch(argv, env), holdsStdin: true }, listeners),
    attend(command) {
      commands += 1
      return command().finally(() => (commands -= 1))
    },
    reaching: (_, work) =>
      work()
        .then(endPrograms)
        .then(() => []),
    async whilePaused(work) {
      if (commands > 0 || !(await signalStrays(folder, 'SIGSTOP'))) return work()
      return work().finally(() => signalStrays(folder, 'SIGCONT'))
    },
    endPrograms,
    close: endPrograms,
  }
}

const pointerIn = (folder: string) => join(folder, 'borrowed')

/** The harnesses' user cannot reach into root's data folder, so their work goes where it can, behind a link. */
async function borrowFolder(folder: string, owner: Owner): Promise<string> {
  const borrowed = await mkdtemp('/var/tmp/oxfleet-')
  await symlink(borrowed, pointerIn(folder))
  await chown(borrowed, 0, owner.gid)
  await chmod(borrowed, 0o750)
  await makeFolder(join(borrowed, 'mirrors'))
  return borrowed
}

/** Ends what ran without a sandbox from this host's folder, and gives back the folder that it borrowed. */
export async function clearUnsandboxed(folder: string): Promise<void> {
  await endStrays(join(folder, 'work'))
  const pointer = pointerIn(folder)
  if (!lstatSync(pointer, { throwIfNoEntry: false })) return
  const borrowed = readlinkSync(pointer)
  await endStrays(borrowed)
  if (existsSync(borrowed) && lstatSync(borrowed).uid === 0) await removeFolder(borrowed)
  await rm(pointer)
}
