import { mkdir, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { LOOPBACK } from './free-port.ts'
import {
  createCluster,
  findPostgresAccount,
  handOver,
  SUPERUSER,
  withFolderAccess,
} from './postgres-cluster.ts'
import { findPostgresVersion, findProgram, isOpenToAll } from './programs.ts'
import { runServer, type Server, type ServerOptions } from './server-process.ts'
import { ensurePassword, readIfPresent } from './state-files.ts'

const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  'unix_socket_directories=',
  'max_connections=200',
  'fsync=on',
  // The unpacked Debian build comes without LLVM.
  'jit=off',
  // Readiness is read from the log.
  'log_destination=stderr',
  'logging_collector=off',
  'lc_messages=C',
]

export async function startPostgres(options: ServerOptions): Promise<Server> {
  const folder = resolve(options.dataDir, 'postgres')
  const cluster = join(folder, 'data')
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const major = (await readIfPresent(join(cluster, 'PG_VERSION')))?.trim()
  const account = await findPostgresAccount(cluster)
  const program = await (major ? findPostgresVersion(major, options) : findProgram('postgres', options))
  if (!program) {
    throw new OxfleetError(
      'postgres_version_missing',
      `${cluster} was made by Postgres ${major}, which could not be found or fetched: install Postgres ${major}, or choose another data folder.`,
    )
  }
  const postgres = program.path
  if (account && !(await isOpenToAll(postgres))) {
    throw new OxfleetError(
      'service_failed',
      `Postgres cannot run as root, and other users cannot reach ${postgres}: set OXFLEET_CACHE_DIR to a folder that they can.`,
    )
  }

  const passwordPath = join(folder, 'password')
  if (major !== undefined && !(await readIfPresent(passwordPath))?.trim()) {
    throw new OxfleetError(
      'service_failed',
      `The Postgres password in ${passwordPath} is missing: restore that file, or choose another data folder.`,
    )
  }
  const password = await ensurePassword(passwordPath)
  if (major === undefined) await createCluster({ cluster, postgres, password, account })
  if (account) await handOver(cluster, account)

  return withFolderAccess(cluster, account, ({ path, inheritedFd }) =>
    runServer({
      title: 'Postgres',
      folder,
      port: options.port,
      // SIGTERM would wait for every client to leave.
      stopSignals: ['SIGINT', 'SIGQUIT'],
      // The backends of a killed server hold its shared memory until they notice.
      passingFailure: /Address (already )?in use|pre-existing shared memory block/,
      async prepare(port) {
        // Postgres trusts this file whenever its pid is alive, even as another program or as a zombie.
        await rm(join(cluster, 'postmaster.pid'), { force: true })
        const settings = [...SETTINGS, `port=${port}`].flatMap((setting) => ['-c', setting])
        return {
          url: `postgres://${SUPERUSER}:${password}@${LOOPBACK}:${port}/postgres`,
          command: [postgres, '-D', path, ...settings],
          cwd: '/',
          account,
          inheritedFd,
        }
      },
    }),
  )
}
