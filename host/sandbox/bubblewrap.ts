import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { Mirrors } from '../../shared/git/mirror.ts'
import { allowedEnv, searchPath } from './environment.ts'
import {
  type Env,
  harnessOwner,
  type Launch,
  type Owner,
  type Place,
  type Program,
  type Sandbox,
} from './sandbox.ts'
import { isWithin, mount, planView, viewArguments } from './visible-paths.ts'

export interface BubblewrapOptions {
  folder: string
  programs: { bubblewrap: Program; ripgrep: Program; opencode: string }
  /** The data folder, the config and the like, in case they lie inside something that is shown. */
  hidden: readonly string[]
  extra: readonly string[]
  env: NodeJS.ProcessEnv
}

// A lease's folder has the same path inside on every host, so the paths in a resumed conversation stay true.
const SLOTS = '/oxfleet/slots'
/** A shared server's second view of the slots, in which links work. Only its commands' sandboxes are built from it. */
const PLAIN_SLOTS = '/oxfleet/plain'
const MIRROR = '/oxfleet/mirror'
const STATE = '/oxfleet/state'
const BIN = '/oxfleet/bin'

const ISOLATION = ['--unshare-pid', '--unshare-ipc', '--die-with-parent', '--new-session']
const BASE = [...ISOLATION, '--proc', '/proc', '--dev', '/dev', '--perms', '1777', '--tmpfs', '/dev/shm']
const FRESH_TMP = ['--perms', '1777', '--tmpfs', '/tmp']

/** The fresh /proc is for the sandboxes within: the kernel gives them one only if an uncovered one is mounted. */
const PREPARE_SERVER = `PATH=/usr/bin:/bin mount -o remount,bind,nosuid,nodev,nosymfollow ${SLOTS} &&
  PATH=/usr/bin:/bin mount -t proc -o nosuid,nodev,noexec proc /proc && exec "$@"`

const systemTool = (name: string) => (existsSync(`/usr/bin/${name}`) ? `/usr/bin/${name}` : `/bin/${name}`)

/** Under a user namespace root would still own root's files, so it sets the mounts up and then really steps down. */
function stepDownTo({ uid, gid }: Owner): string[] {
  return [
    systemTool('setpriv'),
    `--reuid=${uid}`,
    `--regid=${gid}`,
    '--clear-groups',
    '--inh-caps=-all',
    '--',
  ]
}

/** Describes the sandbox. Whether it works on this machine is for `openSandboxes` to find out. */
export function bubblewrapSandbox({ folder, programs, hidden, extra, env }: BubblewrapOptions): Sandbox {
  const { bubblewrap, ripgrep, opencode } = programs
  const owner = harnessOwner()
  const home = env.HOME ?? homedir()
  const rustup = [env.RUSTUP_HOME ?? join(home, '.rustup')].filter((path) => existsSync(path))
  const needed = [bubblewrap, ripgrep].map(({ path, root }) => root ?? path)
  const view = planView({ path: searchPath(env), extra: [...extra, ...rustup, ...needed], home, hidden })
  const isShown = (path: string) =>
    [...view.shown, ...view.links.map((link) => link.path)].some((outer) => isWithin(path, outer))
  const tools = [...mount('--ro-bind', opencode, `${BIN}/opencode`), '--symlink', ripgrep.path, `${BIN}/rg`]
  const machine = viewArguments(view)
  // A sandbox within the server's takes its mounts from there, covers included.
  const machineAgain = viewArguments({ ...view, covered: [] })

  const inside = ({ folder }: Place): Place => ({ folder: `${SLOTS}/${basename(folder)}`, mirror: MIRROR })

  /** All that a command of one lease can see, taken from `source`. */
  function leaseView(source: Place, system: string[], wholeFolder = false): string[] {
    const { folder } = inside(source)
    const part = (kind: '--bind' | '--ro-bind', name: string) => [
      kind,
      join(source.folder, name),
      join(folder, name),
    ]
    return [
      ...BASE,
      // A mount point under a /tmp that the harness can write to could be swapped for a link.
      ...(view.shown.some((path) => isWithin(path, '/tmp'))
        ? FRESH_TMP
        : ['--bind', join(source.folder, 'tmp'), '/tmp']),
      ...system,
      ...mount('--ro-bind', source.mirror, MIRROR),
      '--dir',
      folder,
      ...(wholeFolder
        ? [...part('--ro-bind', '.'), ...part('--bind', 'state'), ...tools]
        : ['ws', 'in'].flatMap((name) => part('--ro-bind', name))),
      ...['ws/repo', 'home', 'tmp'].flatMap((name) => part('--bind', name)),
      ...['--remount-ro', '/'],
    ]
  }

  const stepDown = owner ? stepDownTo(owner) : []
  const rights = owner ? ['--cap-drop', 'ALL', '--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID'] : []
  const launch = (args: string[], env: Env): Launch => ({ argv: [bubblewrap.path, ...args], env, cwd: '/' })

  return {
    root: join(folder, 'work'),
    mirrors: new Mirrors(join(folder, 'mirrors')),
    owner,
    env: {
      ...allowedEnv(env, searchPath(env).filter(isShown)),
      ...(rustup[0] && { RUSTUP_HOME: rustup[0] }),
    },
    tools: { opencode: `${BIN}/opencode`, bin: BIN },
    inside,
    confine(place, argv, env, wholeFolder) {
      const enter = ['--chdir', `${inside(place).folder}/ws/repo`, '--', ...stepDown]
      return launch([...leaseView(place, machine, wholeFolder), ...rights, ...enter, ...argv], env)
    },
    // Every process is in a pid namespace that ends with its command.
    endStrays: async () => {},
    sharing: {
      state: STATE,
      confineServer({ slots, mirror, state }, argv, env) {
        const self = [`--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`]
        const args = [
          ...(owner ? [] : ['--unshare-user', '--uid', '0', '--gid', '0']),
          ...[...BASE, ...FRESH_TMP, ...machine, ...tools],
          ...mount('--ro-bind', mirror, MIRROR),
          ...mount('--bind', slots, SLOTS),
          ...mount('--bind', slots, PLAIN_SLOTS),
          ...mount('--bind', state, STATE),
          ...['--remount-ro', '/', '--chdir', '/', '--cap-add', 'ALL'],
          ...['--', '/bin/sh', '-c', PREPARE_SERVER, 'sh'],
          ...(owner ? stepDown : [systemTool('unshare'), '--user', ...self, '--']),
        ]
        return launch([...args, ...argv], env)
      },
      confineCommand: ({ folder }) => [
        bubblewrap.path,
        '--unshare-user',
        ...leaseView({ folder: `${PLAIN_SLOTS}/${basename(folder)}`, mirror: MIRROR }, machineAgain),
      ],
    },
  }
}
