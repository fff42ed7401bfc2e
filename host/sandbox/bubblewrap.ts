import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { parseDestination } from '../../shared/contracts/computer-terms.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { inTurns } from '../../shared/runtime/turns.ts'
import { ClosedNetwork } from '../network/closed-network.ts'
import { readPackageSettings } from '../network/package-settings.ts'
import { ConfinedComputer, PATHS } from './confined-computer.ts'
import { allowedEnv, certificateEnv, searchPath } from './environment.ts'
import { copyFolder, makeFolder } from './folders.ts'
import { Namespaces, systemTool } from './namespaces.ts'
import { layOver, OVERLAID } from './overlay.ts'
import { harnessOwner, type Program, type Sandbox, type Terms, WRITABLE } from './sandbox.ts'
import { isWithin, mount, planView, viewArguments } from './visible-paths.ts'

export interface BubblewrapOptions {
  folder: string
  programs: { bubblewrap: Program; ripgrep: Program }
  /** The data folder, the config and the like, in case they lie inside something that is shown. */
  hidden: readonly string[]
  extra: readonly string[]
  env: NodeJS.ProcessEnv
  overlays: boolean
}

const BIN = '/oxfleet/bin'
const APART = { program: '/oxfleet/bin/server', folder: '/oxfleet/state' }

/** The workspace and the home are two mounts, so pnpm would put its store among the repository's files. */
const PNPM_STORE = `${PATHS.home}/.local/share/pnpm/store`
const PNPM_FILES = {
  '.config/pnpm/rc': `store-dir=${PNPM_STORE}\n`,
  '.config/pnpm/config.yaml': `storeDir: ${PNPM_STORE}\n`,
}

/** Describes the sandbox. Whether it works on this machine is for `openSandboxes` to find out. */
export function bubblewrapSandbox(options: BubblewrapOptions): Sandbox {
  const { folder, programs, hidden, extra, env, overlays } = options
  const { bubblewrap, ripgrep } = programs
  const owner = harnessOwner()
  const home = env.HOME ?? homedir()
  const rustup = [env.RUSTUP_HOME ?? join(home, '.rustup')].filter((path) => existsSync(path))
  const certificates = certificateEnv(env)
  const wanted = [...extra, ...rustup, ...Object.values(certificates), ripgrep.root ?? ripgrep.path]
  const view = planView({
    path: searchPath(env),
    extra: wanted,
    home,
    hidden,
    taken: [PATHS.workspace, '/oxfleet'],
  })
  const isShown = (path: string) =>
    [...view.shown, ...view.links.map((link) => link.path)].some((outer) => isWithin(path, outer))
  const machine = viewArguments(view)
  const packages = readPackageSettings(env)
  const computerEnv = {
    ...allowedEnv(env),
    ...certificates,
    TMPDIR: PATHS.tmp,
    ...(rustup[0] && { RUSTUP_HOME: rustup[0] }),
    PATH: [...searchPath(env).filter(isShown), BIN].join(delimiter),
  }

  // Setting a network up takes a Node process for a moment, and a hundred at once would take gigabytes.
  const inLine = inTurns(4)

  function openNetwork({ network, gatewayPort, onRefused }: Terms): ClosedNetwork | undefined {
    if (network === 'open') return undefined
    const gateway = gatewayPort ? [{ host: '127.0.0.1', port: gatewayPort }] : []
    const allowed = network.allow.flatMap((text) => parseDestination(text) ?? [])
    return new ClosedNetwork([...gateway, ...allowed, ...packages.mirrors], onRefused)
  }

  /** Gives what must come before bubblewrap in its command line. */
  async function startFrom(original: string, folder: string): Promise<string[]> {
    for (const name of WRITABLE) {
      if (!(overlays && OVERLAID.includes(name))) await copyFolder(join(original, name), join(folder, name))
    }
    return overlays ? layOver(original, folder) : []
  }

  return {
    root: join(folder, 'work'),
    mirrors: new Mirrors(join(folder, 'mirrors')),
    owner,
    isConfined: true,
    overlays,
    homeFiles: { ...PNPM_FILES, ...packages.homeFiles },

    async open(terms) {
      const own = (name: string) => join(terms.folder, name)
      const before = terms.original ? await startFrom(terms.original, terms.folder) : []
      const network = openNetwork(terms)
      // On the disk, shared memory counts towards a limit.
      await makeFolder(own('shm'), owner)
      const args = [
        ...(network ? ['--unshare-net'] : []),
        ...['--proc', '/proc', '--dev', '/dev', '--bind', own('shm'), '/dev/shm', '--remount-ro', '/dev'],
        ...['--bind', own('tmp'), PATHS.tmp, ...machine],
        ...mount('--bind', own('workspace'), PATHS.workspace),
        ...mount('--bind', own('home'), PATHS.home),
        ...mount('--ro-bind', own('given'), PATHS.given),
        ...mount('--ro-bind', terms.mirror, PATHS.mirror),
        ...[
          '--dir',
          BIN,
          '--symlink',
          ripgrep.path,
          `${BIN}/rg`,
          '--remount-ro',
          '/',
          '--chdir',
          PATHS.workspace,
        ],
      ]
      return new ConfinedComputer(
        await Namespaces.open([...before, bubblewrap.path], args, owner),
        network,
        computerEnv,
        terms,
        inLine,
      )
    },

    reach: async ({ path }) => path,

    async setApart(program, state) {
      const { uid, gid } = owner ?? {}
      const stepDown = [
        systemTool('setpriv'),
        `--reuid=${uid}`,
        `--regid=${gid}`,
        '--clear-groups',
        '--inh-caps=-all',
        '--',
      ]
      const start = [
        ...[bubblewrap.path, '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--new-session'],
        ...['--proc', '/proc', '--dev', '/dev', '--perms', '1777', '--tmpfs', '/tmp', ...machine],
        ...mount('--ro-bind', program, APART.program),
        ...mount('--bind', state, APART.folder),
        ...['--remount-ro', '/', '--chdir', '/'],
        ...(owner
          ? ['--cap-drop', 'ALL', '--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID', '--', ...stepDown]
          : ['--']),
      ]
      return {
        folder: APART.folder,
        launch: (args, env) => ({ argv: [...start, APART.program, ...args], env, cwd: '/' }),
      }
    },
  }
}
