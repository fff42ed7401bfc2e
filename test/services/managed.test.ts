import { chmod, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pino } from 'pino'
import { expect, it, onTestFinished } from 'vitest'
import { findFreePort } from '../../cli/services/free-port.ts'
import { startPostgres } from '../../cli/services/postgres.ts'
import { findProgram } from '../../cli/services/programs.ts'
import { Queues } from '../../db/redis/queues.ts'
import { migrate } from '../../db/store/migrate.ts'
import { pgbouncerPath } from '../support/other-programs.ts'
import { startProcess } from '../support/processes.ts'
import { until } from '../support/until.ts'
import { askRedis, optionsFor, query, scratchFolder, stoppedAfterTest } from './scratch.ts'

it.skipIf(!pgbouncerPath)(
  'refuses a Postgres behind PgBouncer before it has taken a lock there',
  async () => {
    const direct = await stoppedAfterTest(startPostgres(optionsFor(await scratchFolder())))
    const { port, username, password } = new URL(direct.url)
    for (const more of ['', 'ignore_startup_parameters = jit']) {
      const [folder, own] = [await scratchFolder(), await findFreePort(undefined)]
      const settings = `[databases]
postgres = host=127.0.0.1 port=${port} user=${username} password=${password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${own}
unix_socket_dir =
auth_type = any
pool_mode = transaction
${more}`
      await chmod(folder, 0o755)
      await writeFile(join(folder, 'pgbouncer.ini'), settings)
      const pooler = startProcess(
        [pgbouncerPath, ...(process.getuid() === 0 ? ['-u', 'nobody'] : []), 'pgbouncer.ini'],
        { cwd: folder },
      )
      onTestFinished(() => pooler.stop('SIGKILL'))
      const url = `postgres://${username}@127.0.0.1:${own}/postgres`
      await until(() => query(url, 'select 1'))
      await expect(migrate(url)).rejects.toThrow('a pooler such as PgBouncer')
    }
    expect(await query(direct.url, "select 1 from pg_locks where locktype = 'advisory'")).toEqual([])
  },
)

it('refuses a Redis in cluster mode', async () => {
  const folder = await scratchFolder()
  const [{ path }, port, bus] = [
    await findProgram('redis', optionsFor(folder)),
    await findFreePort(undefined),
    await findFreePort(undefined),
  ]
  const flags = [
    '--bind',
    '127.0.0.1',
    '--port',
    port,
    '--cluster-enabled',
    'yes',
    '--cluster-port',
    bus,
    '--save',
    '',
  ]
  const server = startProcess([path, ...flags.map(String)], { cwd: folder })
  onTestFinished(() => server.stop())
  const url = `redis://127.0.0.1:${port}`
  await until(() => askRedis(url, 'ping'))
  await expect(Queues.open(url, 'oxfleet:test', pino({ level: 'silent' }))).rejects.toThrow('cluster mode')
})
