import type { Destination } from '../../shared/contracts/computer-terms.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import type { Start } from '../../shared/launch/messages.ts'
import {
  captureProgram,
  type Listeners,
  type Running,
  startProgram,
} from '../../shared/launch/run-program.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { inTurn } from '../../shared/runtime/turns.ts'
import { type ClosedNetwork, withProxy } from '../network/closed-network.ts'
import { Gauge } from './limits.ts'
import { type Namespaces, systemTool } from './namespaces.ts'
import type { Computer, Env, Paths, Terms } from './sandbox.ts'

const MEASURE_EVERY_MS = 400
/** The kernel refuses new processes a little above the limit, since a fork bomb is quicker than measuring. */
const SPARE_PROCESSES = 64
/** These would load a workspace's code into the programs that still have the privilege to enter it. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH$|LOCPATH$|GLIBC_TUNABLES$)/

export const PATHS: Paths = {
  workspace: '/workspace',
  home: '/oxfleet/home',
  tmp: '/tmp',
  given: '/oxfleet/given',
  mirror: '/oxfleet/mirror',
}

export class ConfinedComputer implements Computer {
  readonly paths = PATHS
  readonly env: Env
  readonly lost: AbortSignal
  readonly #namespaces: Namespaces
  readonly #network: ClosedNetwork | undefined
  readonly #gauge: Gauge
  readonly #terms: Terms
  readonly #inTurn = inTurn()
  readonly #listening: Promise<void>
  readonly #housed = new Set<Running>()
  #timer: NodeJS.Timeout | undefined
  #commands = 0

  /** With no `network`, it has the machine's. `inLine` is where all computers wait to have theirs set up. */
  constructor(
    namespaces: Namespaces,
    network: ClosedNetwork | undefined,
    env: Env,
    terms: Terms,
    inLine: ReturnType<typeof inTurn>,
  ) {
    this.#namespaces = namespaces
    this.#network = network
    this.#gauge = new Gauge(terms.limits, terms.folder, namespaces.proc)
    this.#terms = terms
    this.env = env
    this.lost = namespaces.lost
    this.#listening = network ? inLine(() => this.#listen(network)) : Promise.resolve()
    // A command passes a failure on.
    this.#listening.catch(() => {})
  }

  launch(argv: string[], env: Env): Start {
    const [late, early] = [true, false].map((isLate) =>
      Object.entries(this.#network ? withProxy(env) : env).filter(
        ([name]) => LOADER_VARIABLE.test(name) === isLate,
      ),
    )
    return {
      argv: [
        ...this.#namespaces.enter(this.#network !== undefined),
        ...[
          systemTool('prlimit'),
          `--nproc=${this.#gauge.limits.processes + SPARE_PROCESSES}`,
          '--core=0',
          '--',
        ],
        ...(late?.length ? [systemTool('env'), ...late.map((pair) => pair.join('='))] : []),
        ...argv,
      ],
      env: Object.fromEntries(early ?? []),
      cwd: '/',
    }
  }

  async attend<T>(command: () => Promise<T>): Promise<T> {
    await this.#listening
    this.#commands += 1
    this.#measureLater()
    try {
      return await command()
    } finally {
      this.#commands -= 1
      await this.#measure()
    }
  }

  async house(argv: string[], env: Env, listeners: Listeners): Promise<Running> {
    await this.#listening
    const running = startProgram({ ...this.launch(argv, env), holdsStdin: true }, listeners)
    const forget = () => this.#housed.delete(running)
    this.#housed.add(running)
    running.ended.then(forget, forget)
    this.#measureLater()
    return running
  }

  async reaching(hosts: readonly Destination[] | 'any', work: () => Promise<void>): Promise<Destination[]> {
    const network = this.#network
    if (network) network.alsoAllowed = hosts
    try {
      await work()
      await this.endPrograms()
      return [...(network?.reached.values() ?? [])]
    } finally {
      if (network) network.alsoAllowed = []
    }
  }

  async whilePaused<T>(work: () => Promise<T>): Promise<T> {
    // `nsenter` would stop itself along with a command that is still running.
    const pauses = this.#commands === 0 && this.#hasResidents
    if (pauses) await this.#signalAll('STOP')
    const result = await work().finally(async () => {
      if (!pauses) return
      await this.#signalAll('CONT')
      for (const { kill } of this.#housed) kill('SIGCONT')
    })
    this.#checkFiles()
    return result
  }

  async endPrograms(): Promise<void> {
    if (this.#commands === 0 && !this.#hasResidents) return
    await this.#signalAll('KILL')
    for (const { kill } of this.#housed) kill()
    for (let round = 0; round < 100 && this.#namespaces.mayHaveOrphans; round++) await pause(10)
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer)
    this.#network?.close()
    await this.#namespaces.close()
  }

  /** Whether anything may be running between commands. */
  get #hasResidents(): boolean {
    return this.#housed.size > 0 || this.#namespaces.mayHaveOrphans
  }

  /** In a pid namespace, -1 means all in it but the first process and the caller. */
  async #signalAll(signal: 'STOP' | 'CONT' | 'KILL'): Promise<void> {
    const argv = [...this.#namespaces.enter(false), '/bin/sh', '-c', `kill -s ${signal} -- -1`]
    await captureProgram({ argv, env: {}, cwd: '/' }, { timeoutMs: 60_000 })
  }

  async #listen(network: ClosedNetwork): Promise<void> {
    const script = packagePath('dist/host/network/listen-inside.cjs')
    const argv = [...this.#namespaces.enterNetwork(), process.execPath, script, ...network.ports.map(String)]
    const start = {
      argv,
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      cwd: '/',
      sendsServers: true,
    }
    const { exitCode, said } = await captureProgram(start, {
      timeoutMs: 120_000,
      onServer: (server) => network.adopt(server),
    })
    if (exitCode !== 0)
      throw new OxfleetError('interrupted', `The sandbox's network could not be started: ${said}`)
  }

  #checkFiles(): void {
    if (this.#terms.wasRemoved?.()) this.#namespaces.lose('Its workspace is gone.')
    this.lost.throwIfAborted()
  }

  #measureLater(): void {
    this.#timer ??= setTimeout(async () => {
      await this.#measure()
      this.#timer = undefined
      if (this.#commands > 0 || this.#hasResidents) this.#measureLater()
    }, MEASURE_EVERY_MS)
  }

  #measure(): Promise<void> {
    return this.#inTurn(async () => {
      this.#checkFiles()
      const breach = await this.#gauge.checkPolicy()
      if (!breach) return
      this.#terms.onBreach(`All running programs were ended, because ${breach}.`)
      await this.endPrograms()
      // What fails here is a computer that has been closed or lost, which its lease hears of anyway.
    }).catch(() => {})
  }
}
