import { closeSync, existsSync, openSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { execa } from 'execa'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { systemTool } from './executables.ts'

export interface Account {
  uid: number
  gid: number
}

/** How a process that runs as the account gets at a folder. */
export interface FolderAccess {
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
