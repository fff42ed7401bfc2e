import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, open, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { lastLines } from './command-failure.ts'
import { entriesOf } from './executables.ts'
import { type Account, type FolderAccess, handOver, withFolderAccess } from './postgres-account.ts'

export const SUPERUSER = 'oxfleet'

const STAGING_PREFIX = 'initdb-'

interface ClusterRequest {
  cluster: string
  postgres: string
  password: string
  account: Account | undefined
}

/** The cluster is built aside and renamed into place, so it is either whole or absent. */
export async function createCluster(request: ClusterRequest): Promise<void> {
  const { cluster, password, account } = request
  const folder = dirname(cluster)
  for (const abandoned of await entriesOf(folder, STAGING_PREFIX)) await discard(abandoned)

  const staging = await mkdtemp(join(folder, STAGING_PREFIX))
  try {
    await writeFile(join(staging, 'password'), password, { mode: 0o600 })
    if (account) await handOver(staging, account)
    await withFolderAccess(staging, account, (access) => runInitdb(request, access, `${staging}.log`))
    await rename(join(staging, 'data'), cluster)
    await syncFolder(folder)
  } finally {
    await discard(staging)
    await discard(`${staging}.log`)
  }
}

async function runInitdb({ postgres, account }: ClusterRequest, staging: FolderAccess, logPath: string) {
  const args = [
    `--pgdata=${staging.path}/data`,
    `--pwfile=${staging.path}/password`,
    `--username=${SUPERUSER}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
  ]
  const log = await open(logPath, 'w', 0o600)
  const child = spawn(join(dirname(postgres), 'initdb'), args, {
    ...account,
    cwd: '/',
    env: { LC_ALL: 'C', TZ: 'UTC' },
    stdio: ['ignore', 'ignore', log.fd, staging.inheritedFd ?? 'ignore'],
  })
  const [code, signal] = await once(child, 'exit').finally(() => log.close())
  if (code === 0) return
  const reason = lastLines(await readFile(logPath, 'utf8'), 12) || `initdb ended with ${signal ?? code}`
  throw new OxfleetError('service_failed', `Postgres could not create its data folder:\n${reason}`)
}

/** An orphaned initdb may still be writing there, and what it leaves is in nobody's way. */
async function discard(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r')
  await handle.sync().finally(() => handle.close())
}
