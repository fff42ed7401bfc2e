import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { LOOPBACK } from './free-port.ts'
import { findProgram } from './programs.ts'
import { runServer, type Server, type ServerOptions } from './server-process.ts'
import { ensurePassword, writeAtomically } from './state-files.ts'

export async function startRedis(options: ServerOptions): Promise<Server> {
  const folder = resolve(options.dataDir, 'redis')
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const program = await findProgram('redis', options)
  const password = await ensurePassword(join(folder, 'password'))
  const config = join(folder, 'redis.conf')

  return runServer({
    title: 'Redis',
    folder,
    port: options.port,
    stopSignals: ['SIGTERM'],
    passingFailure: /Address (already )?in use/,
    async prepare(port) {
      await writeAtomically(config, configFor(port, password))
      return { url: `redis://:${password}@${LOOPBACK}:${port}`, command: [program.path, config], cwd: folder }
    },
  })
}

/** Jobs are rebuilt from Postgres and the lanes' budgets are learnt again, so it persists nothing. */
function configFor(port: number, password: string): string {
  return `bind ${LOOPBACK}
port ${port}
requirepass ${password}
maxmemory-policy noeviction
save ""
appendonly no
`
}
