import { existsSync, lstatSync, readlinkSync } from 'node:fs'
import { chmod, chown, copyFile, link, mkdtemp, rm, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { Mirrors } from '../../shared/git/mirror.ts'
import { makeFolder, removeFolder } from '../workspace/folders.ts'
import { allowedEnv, searchPath } from './environment.ts'
import { harnessOwner, type Owner, type Program, type Sandbox } from './sandbox.ts'
import { endStrays, STRAY_MARK } from './strays.ts'
import { isWithin } from './visible-paths.ts'

interface Options {
  folder: string
  programs: { ripgrep: Program; opencode: string }
  env: NodeJS.ProcessEnv
}

/** Runs programs as they are, but still with a clean environment and never as root. */
export async function noSandbox({ folder, programs, env }: Options): Promise<Sandbox> {
  const owner = harnessOwner()
  const base = owner ? await borrowFolder(folder, owner) : folder
  const reachable = async (path: string, name: string) => {
    if (!owner) return path
    const copy = join(base, 'bin', name)
    await makeFolder(dirname(copy))
    await link(path, copy).catch(() => copyFile(path, copy))
    return copy
  }
  // Root's own Node, such as nvm's, is out of reach as well.
  const isNodePrivate = isWithin(process.execPath, env.HOME ?? homedir())
  const lastResort = isNodePrivate ? [dirname(await reachable(process.execPath, 'node'))] : []
  return {
    root: join(base, 'work'),
    mirrors: new Mirrors(join(base, 'mirrors')),
    owner,
    env: allowedEnv(env, [...searchPath(env), ...lastResort]),
    tools: {
      opencode: await reachable(programs.opencode, 'opencode'),
      bin: dirname(
        programs.ripgrep.root ? programs.ripgrep.path : await reachable(programs.ripgrep.path, 'rg'),
      ),
    },
    inside: (place) => place,
    confine: (place, argv, env) => ({
      argv,
      env: { ...env, [STRAY_MARK]: place.folder },
      cwd: join(place.folder, 'ws/repo'),
      owner,
    }),
    endStrays: (place) => endStrays(place.folder),
    sharing: undefined,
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
