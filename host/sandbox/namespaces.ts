import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { type Running, startProgram } from '../../shared/launch/run-program.ts'
import { tail } from '../../shared/text/text.ts'
import type { Owner } from './sandbox.ts'

export const systemTool = (name: string) =>
  existsSync(`/usr/bin/${name}`) ? `/usr/bin/${name}` : `/bin/${name}`

const START_TIMEOUT_MS = 120_000

/**
 * The first process, which nothing inside can kill. With SIGCHLD ignored, the kernel clears away the orphans that it
 * inherits. It ends when its stdin does, so also when the host is killed, and takes all the others with it.
 */
const HOLD = `trap '' CHLD; echo ready; exec cat > /dev/null`

/**
 * One lasting sandbox: bubblewrap makes its namespaces, and `nsenter` starts each program in them.
 *
 * Programs run in a user namespace below the one that owns the mounts, so they cannot change those, and the kernel counts
 * their processes apart from other sandboxes'. Root maps its own users into it. An ordinary user needs two namespaces,
 * and the first process keeps the outer one open as its descriptor 3.
 */
export class Namespaces {
  readonly #pid: number
  readonly #owner: Owner | undefined
  readonly #holder: Running
  readonly #lost = new AbortController()
  readonly lost = this.#lost.signal
  #isClosing = false

  /** `bubblewrap` is the command that starts it. `args` are its mounts, and any further namespace. */
  static async open(
    bubblewrap: readonly string[],
    args: readonly string[],
    owner: Owner | undefined,
  ): Promise<Namespaces> {
    const self = `--map-user=${process.getuid?.()} --map-group=${process.getgid?.()}`
    const stepDown = `exec ${systemTool('unshare')} --user ${owner ? '' : self} bash -c "$0" ${owner ? '' : '3< /proc/self/ns/user'}`
    const argv = [
      ...['/bin/sh', '-c', 'exec "$@" 3>&1', 'sh', ...bubblewrap, '--info-fd', '3'],
      ...(owner ? [] : ['--unshare-user', '--uid', '0', '--gid', '0']),
      ...[
        '--unshare-pid',
        '--unshare-ipc',
        '--as-pid-1',
        '--die-with-parent',
        '--new-session',
        '--cap-add',
        'ALL',
      ],
      ...[...args, '--', '/bin/sh', '-c', stepDown, HOLD],
    ]
    let [printed, said] = ['', '']
    let onReady = () => {}
    const holder = startProgram(
      { argv, env: { PATH: '/usr/bin:/bin' }, cwd: '/', holdsStdin: true },
      {
        onStdout(chunk) {
          printed = tail(printed + chunk, 2000)
          if (printed.includes('ready')) onReady()
        },
        onStderr(chunk) {
          said = tail(said + chunk, 2000)
        },
      },
    )
    const timer = setTimeout(holder.kill, START_TIMEOUT_MS)
    try {
      await new Promise<void>((resolve, reject) => {
        onReady = resolve
        holder.ended.then((code) => reject(new Error(said.trim() || `it exited with ${code}`)), reject)
      })
      return new Namespaces(Number(/"child-pid": (\d+)/.exec(printed)?.[1]), owner, holder)
    } catch (error) {
      holder.kill()
      throw new OxfleetError('interrupted', `The sandbox could not be started: ${messageOf(error)}`)
    } finally {
      clearTimeout(timer)
    }
  }

  private constructor(pid: number, owner: Owner | undefined, holder: Running) {
    this.#pid = pid
    this.#owner = owner
    this.#holder = holder
    for (const kind of owner ? (['uid', 'gid'] as const) : []) {
      writeFileSync(`/proc/${pid}/${kind}_map`, `0 0 1\n${owner?.[kind]} ${owner?.[kind]} 1\n`)
    }
    const lose = () => this.lose('Its sandbox has ended.')
    holder.ended.then(lose, lose)
  }

  lose(why: string): void {
    if (!this.#isClosing) this.#lost.abort(new OxfleetError('interrupted', why))
  }

  /** Its own `/proc`, as seen from outside. */
  get proc(): string {
    return `/proc/${this.#pid}/root/proc`
  }

  /** Whether a program has outlived the command that started it. Some kernels do not say. */
  get mayHaveOrphans(): boolean {
    try {
      return readFileSync(`/proc/${this.#pid}/task/${this.#pid}/children`, 'utf8') !== ''
    } catch {
      return !this.lost.aborted && !this.#isClosing
    }
  }

  /** The start of a command line that runs a program inside, with no privilege. */
  enter(hasOwnNetwork: boolean): string[] {
    const all = [
      ...this.#target(),
      '--mount',
      '--pid',
      '--ipc',
      ...(hasOwnNetwork ? ['--net'] : []),
      '--root',
      '--wd',
    ]
    if (this.#owner)
      return [...all, '--user', `--setuid=${this.#owner.uid}`, `--setgid=${this.#owner.gid}`, '--']
    return [...all, '--', systemTool('nsenter'), '--user=/proc/1/ns/user', '--preserve-credentials', '--']
  }

  /** The same for a program of ours that needs only its network. */
  enterNetwork(): string[] {
    return [...this.#target(), '--net', '--']
  }

  async close(): Promise<void> {
    this.#isClosing = true
    this.#holder.kill()
    await this.#holder.ended.catch(() => {})
  }

  #target(): string[] {
    // Once it has ended, its process id may be somebody else's.
    this.lost.throwIfAborted()
    if (this.#isClosing) throw new OxfleetError('interrupted', 'Its sandbox has been closed.')
    const asOwner = this.#owner ? [] : [`--user=/proc/${this.#pid}/fd/3`, '--preserve-credentials']
    return [systemTool('nsenter'), `--target=${this.#pid}`, ...asOwner]
  }
}
