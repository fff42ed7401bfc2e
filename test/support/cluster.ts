import { mkdir } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { Redis } from 'ioredis'
import { startPostgres } from '../../cli/services/postgres.ts'
import { startRedis } from '../../cli/services/redis.ts'
import { hangUp, listen } from '../../shared/http/server.ts'
import { apiAt } from './api.ts'
import { seedCluster } from './empty-cluster.ts'
import { makeProject } from './project.ts'

/** Below the range from which the kernel picks, so that nothing takes the port while its API is down. */
export async function steadyPort() {
  for (let tries = 0; tries < 100; tries++) {
    const [server, port] = [createServer(), 20_000 + Math.floor(Math.random() * 10_000)]
    if (await listen(server, port).catch(() => false)) return hangUp(server).then(() => port)
  }
  throw new Error('No port is free.')
}

/** Every role as a process of its own, with a data folder of its own, so that they share no disk. `config` may be a function of the project. */
export async function startCluster({ apis = 1, workers = [[]], hosts = 1, config, ...options } = {}) {
  const ports = await Promise.all(Array.from({ length: apis }, steadyPort))
  const addresses = ports.map((port) => `http://127.0.0.1:${port}`)
  const project = await makeProject(options)
  await project.configure({
    publicUrl: addresses[0],
    ...(typeof config === 'function' ? config(project) : config),
  })
  const serverOptions = { dataDir: join(project.folder, 'servers'), env: process.env, notify() {} }
  await mkdir(serverOptions.dataDir, { mode: 0o700 })
  seedCluster(serverOptions.dataDir)

  async function server(start) {
    const handle = {
      current: await start(serverOptions),
      stop: () => handle.current.stop(),
      async start() {
        handle.current = await start(serverOptions)
      },
    }
    return handle
  }
  const [postgres, redis] = await Promise.all([server(startPostgres), server(startRedis)])
  const urls = { DATABASE_URL: postgres.current.url, REDIS_URL: redis.current.url }

  /** The roles that were found dead, or did not stop cleanly. */
  const crashes = []
  function role(name, args, env) {
    const handle = {
      name,
      process: undefined,
      async start() {
        handle.process = project.start([...args, '--data', name], env)
        await handle.process.printed(/is ready/)
        return handle
      },
      async stop(signal = 'SIGTERM') {
        const { hasEnded } = handle.process
        const { code, stderr } = await handle.process.stop(signal)
        if (hasEnded || (signal === 'SIGTERM' && code !== 0)) {
          crashes.push(`${name} exited with ${code}: ${stderr}`)
        }
        return handle.process
      },
    }
    return handle
  }
  const joins = (n) => addresses.flatMap((_, index) => ['--join', addresses[(index + n) % apis]])
  const cluster = {
    ...project,
    urls,
    crashes,
    postgres,
    redis,
    clients: addresses.map((url) => apiAt(url, project.repo.path)),
    api: apiAt(addresses[0], project.repo.path),
    apis: ports.map((port, n) => role(`api-${n}`, ['api', '--port', String(port)], urls)),
    workers: workers.map((roles, n) =>
      role(`worker-${[...roles, n].join('-')}`, ['worker', ...roles], { ...urls, OXFLEET_URL: addresses[0] }),
    ),
    hosts: Array.from({ length: hosts }, (_, n) =>
      role(`host-${n}`, ['host', '--name', `host-${n}`, ...joins(n)]),
    ),
    cli: (...args) => project.start(args, { OXFLEET_URL: addresses[0] }).ended,

    /** The host that holds a child's lease. */
    async hostOf(childId) {
      const { hostId } = (await cluster.api.leases()).find((lease) => lease.childId === childId)
      const { name } = (await cluster.api.get('/fleet/hosts')).items.find(({ id }) => id === hostId)
      return cluster.hosts.find((host) => host.name === name)
    },
    async flushRedis() {
      const client = new Redis(urls.REDIS_URL)
      await client.flushall().finally(() => client.disconnect())
    },
    async close() {
      for (const roles of [cluster.hosts, cluster.workers, cluster.apis]) {
        await Promise.all(roles.map((role) => role.stop()))
      }
      await Promise.all([postgres.stop(), redis.stop()])
      await project.close()
    },
  }
  await Promise.all([...cluster.apis, ...cluster.workers, ...cluster.hosts].map((role) => role.start()))
  return cluster
}
