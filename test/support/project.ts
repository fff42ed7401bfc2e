import { mkdtemp, readdir, realpath, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { removeFolder } from '../../host/sandbox/folders.ts'
import { apiAt, TOKEN } from './api.ts'
import { startAsUser } from './as-user.ts'
import { seedCluster } from './empty-cluster.ts'
import { familyOf, oxfleet, processesWith } from './processes.ts'
import { laneFor, MODEL, PROVIDER_KEY, startProvider } from './provider.ts'
import { makeRepository } from './repository.ts'

/** The suite finds that out once. A benchmark or a drill does so here. */
export const hasSandbox =
  JSON.parse(process.env.TEST_HAS_SANDBOX ?? 'null') ??
  (await (await import('./sandbox.ts')).findSandboxProblem()) === null

/** A user's folder, private and with a space in its name: a config, a repository, and a provider for its lane. `user` is one of `USERS`. */
export async function makeProject({ config = {}, files, env = {}, user = 'this user' } = {}) {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'oxfleet test-')))
  const provider = await startProvider()
  const started = []
  const project = {
    folder,
    provider,
    dataDir: join(folder, '.oxfleet'),
    repo: makeRepository(join(folder, 'repo'), files),
    env: { OXFLEET_TOKEN: TOKEN, TEST_PROVIDER_KEY: PROVIDER_KEY, ...env },

    configure(changes) {
      const profiles = [{ name: 'sh', harness: 'command', command: ['sh'] }, ...(changes.profiles ?? [])]
      const sandbox = hasSandbox ? 'required' : 'none'
      const whole = { model: MODEL, sandbox, lanes: [laneFor(provider)], ...changes, profiles }
      return writeFile(join(folder, 'oxfleet.yaml'), JSON.stringify(whole, null, 2))
    },
    start(args, env = {}) {
      const running = (user === 'another user' ? startAsUser : oxfleet)(args, {
        cwd: folder,
        env: { ...project.env, ...env },
      })
      started.push(running)
      return running
    },
    cli: (...args) => project.start(args).ended,
    async up(env, port = 0) {
      seedCluster(project.dataDir)
      const server = project.start(['up', '--port', String(port)], env)
      const [, url] = await server.printed(/is up at (\S+)/)
      return Object.assign(project, { server, api: apiAt(url, project.repo.path) })
    },

    /** The harness processes and workspaces that exist now, but for an OpenCode that a live host keeps warm. */
    async leftovers() {
      const paths = await readdir(folder, { recursive: true }).catch(() =>
        readdir(folder, { recursive: true }),
      )
      const workspaces = paths.filter((path) => /hosts\/[^/]+\/(borrowed\/)?work\/[^/]+$/.test(path))
      const isOurs = (line) => !/dist\/cli\/main\.js|launcher\.js|postgres|redis|valkey/.test(line)
      const family = familyOf(started.filter(({ hasEnded }) => !hasEnded).map(({ pid }) => pid))
      const warm = workspaces
        .filter((path) => basename(path).startsWith('server-'))
        .flatMap((path) => {
          const held = processesWith(basename(path)).filter((line) => family.has(Number.parseInt(line, 10)))
          return held.length > 0 ? [path, ...held] : []
        })
      return [...processesWith(`${folder}/`).filter(isOurs), ...workspaces].filter(
        (one) => !warm.includes(one),
      )
    },
    async close() {
      for (const running of started.toReversed()) await running.stop()
      await provider.stop()
      await removeFolder(folder)
    },
  }
  await project.configure(config)
  return project
}

/** The same, with `oxfleet up` running in it. */
export const startFleet = async (options) => (await makeProject(options)).up()
