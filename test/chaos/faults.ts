import { readFileSync } from 'node:fs'
import { pause } from '../../shared/runtime/timing.ts'
import { until } from '../support/until.ts'

/** Each fault by its name, with its weight and its targets. `inject` resolves when the target is whole again. */
export function faultsOf(cluster, workload, random) {
  // Like a supervisor, since a role refuses to start while Postgres or Redis is down.
  const revive = (role) => until(() => role.start(), { everyMs: 500 })
  const restart = (signal) => async (role) => {
    await role.stop(signal)
    await pause(random.between(0, 2000))
    await revive(role)
  }
  const bounce = (signal) => async (server) => {
    process.kill(server.current.pid, signal)
    await server.stop()
    await pause(random.between(0, 2000))
    await until(() => server.start().then(() => true), { everyMs: 500 })
  }
  const workers = (role) => cluster.workers.filter(({ name }) => name.includes(role))
  const cancel = (toPath) => async () => {
    const id = await until(() => random.pick(workload.openIds()))
    const path = await toPath(id)
    await workload.ask((api) =>
      api.post(
        `${path}/cancel`,
        path.includes('children') ? {} : { mode: random.pick(['checkpoint', 'drain']) },
      ),
    )
  }

  async function freeze(host) {
    const { hostTimeoutSeconds } = JSON.parse(readFileSync(`${cluster.folder}/oxfleet.yaml`, 'utf8')).recovery
    host.process.signal('SIGSTOP')
    const isLost = async (api) =>
      (await api.get('/fleet/hosts')).items.some(({ name, state }) => name === host.name && state === 'lost')
    await until(() => isLost(random.pick(cluster.clients)), {
      timeoutMs: hostTimeoutSeconds * 5000,
      everyMs: 500,
    }).catch(() => {})
    await pause(random.between(0, 3000))
    host.process.signal('SIGCONT')
  }

  return [
    ['kill -9 of an API', 5, cluster.apis, restart('SIGKILL')],
    ...['admission', 'provisioning', 'monitoring', 'forge'].map((role) => [
      `kill -9 of a worker (${role})`,
      2,
      workers(role),
      restart('SIGKILL'),
    ]),
    ['kill -9 of a host', 3, cluster.hosts, restart('SIGKILL')],
    ['SIGSTOP of a host, and its return', 2, cluster.hosts, freeze],
    ['SIGTERM of any role', 2, [...cluster.apis, ...cluster.workers, ...cluster.hosts], restart('SIGTERM')],
    ['Redis flush', 2, [cluster.redis], () => cluster.flushRedis()],
    ['Redis kill -9 and restart', 1, [cluster.redis], bounce('SIGKILL')],
    // SIGQUIT is Postgres's own crash: no shutdown checkpoint, and recovery from its log at the next start.
    ['Postgres crash and restart', 1, [cluster.postgres], bounce('SIGQUIT')],
    ['cancel of a dispatch', 1, [{}], cancel((id) => `/chat/dispatches/${id}`)],
    [
      'cancel of a child',
      1,
      [{}],
      cancel(async (id) => `/chat/children/${random.pick(await workload.ask((api) => api.children(id))).id}`),
    ],
  ].map(([name, weight, targets, inject]) => ({ name, weight, targets, inject }))
}
