import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { cacheFolder } from '../../cli/services/program-cache.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { startProcess } from './processes.ts'

const UID = 4141

/** The sandbox is built one way for root and another for an ordinary user. Only root can try both. */
export const USERS = process.getuid() === 0 ? ['this user', 'another user'] : ['this user']

export function handOver(user, ...paths) {
  if (user === 'another user') execFileSync('chown', ['-hR', `${UID}:${UID}`, ...paths])
}

/** Gives `cwd` to an ordinary user, and runs Oxfleet as them. It is mounted there, since root's folders may be shut. */
export function startAsUser(args, { cwd, env }) {
  const [app, node] = ['.app', '.node'].map((name) => join(cwd, name))
  mkdirSync(app, { recursive: true })
  handOver('another user', cwd)
  const script = `touch "$4"; mount --bind "$1" "$2" && mount --bind "$3" "$4" && shift 4 && exec setpriv --reuid=${UID} --regid=${UID} --clear-groups "$@"`
  const mounts = [packagePath(), app, process.execPath, node]
  return startProcess(
    ['unshare', '--mount', 'sh', '-c', script, 'sh', ...mounts, node, join(app, 'dist/cli/main.js'), ...args],
    {
      cwd,
      env: { HOME: cwd, OXFLEET_CACHE_DIR: cacheFolder(process.env), ...env },
    },
  )
}
