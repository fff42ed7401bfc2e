import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, openSync } from 'node:fs'
import { mkdtemp, open, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { entriesOf, lastLines, systemTool } from './executables.ts'

export interface Account {
  uid: number
  gid: number
}

/** How a process that runs as the account gets at a folder. */
interface FolderAccess {
  path: string
  /** Must become the process's descriptor 3. */
  inheritedFd: number | undefined
}

// Not `nobody`: harnesses run as that user.
const USERS = ['postgres', 'daemon']

/** Who runs Postgres, which refuses root; undefined when we can run it as ourselves. */
export async function findPostgresAccount(cluster: string): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined
  if (!existsSync('/proc/self/fd')) throw cannotRunAsRoot('this system has no /proc')

  // A cluster stays with its owner even when a `postgres` user has appeared since.
  const owner = await stat(cluster).catch(() => undefined)
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid }

  const id = await systemTool('id')
  for (const user of USERS) {
    const { stdout } = await execa(id, [user], { env: { LC_ALL: 'C' }, reject: false })
    const [, uid, gid] = /^uid=(\d+).*? gid=(\d+)/.exec(stdout) ?? []
    if (Number(uid) > 0) return { uid: Number(uid), gid: Number(gid) }
  }
  throw cannotRunAsRoot(`there is no user named ${USERS.join(' or ')}`)
}

/** A path through /proc/self/fd skips the ancestors, which may be closed to the account (a 0700 home). */
export async function withFolderAccess<T>(
  folder: string,
  account: Account | undefined,
  use: (access: FolderAccess) => Promise<T>,
): Promise<T> {
  if (!account) return use({ path: folder, inheritedFd: undefined })
  const inheritedFd = openSync(folder, 'r')
  try {
    return await use({ path: '/proc/self/fd/3', inheritedFd })
  } finally {
    closeSync(inheritedFd)
  }
}

export async function handOver(folder: string, { uid, gid }: Account): Promise<void> {
  if ((await stat(folder)).uid === uid) return
  await execa(await systemTool('chown'), ['-hR', `${uid}:${gid}`, folder])
}

function cannotRunAsRoot(reason: string): OxfleetError {
  return new OxfleetError(
    'service_failed',
    `Postgres refuses to run as root, and ${reason}: start as an ordinary user, or set DATABASE_URL.`,
  )
}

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
    const parent = await open(folder, 'r')
    await parent.sync().finally(() => parent.close())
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
