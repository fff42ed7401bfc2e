import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { until } from './until.ts'

export const OXFLEET = packagePath('dist/cli/main.js')

/** Nothing of the developer's own fleet or keys may reach a test's. */
export const cleanEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) =>
        !/^(DATABASE_URL|REDIS_URL|\w+_(API_KEY|BASE_URL)|(GITHUB|GITEA)_TOKEN|OXFLEET_(URL|TOKEN))$/.test(
          name,
        ),
    ),
  )

export function startProcess([file, ...args], { cwd, env, input }) {
  const child = spawn(file, args, {
    cwd,
    env: { ...cleanEnv(), METADATA_SERVER_DETECTION: 'none', ...env },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  })
  child.stdin?.end(input)
  const running = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    code: undefined,
    hasEnded: false,
    ended: once(child, 'close').then(([code]) => Object.assign(running, { code, hasEnded: true })),
    signal: (name) => child.kill(name),
    async stop(name = 'SIGTERM') {
      child.kill(name)
      child.kill('SIGCONT')
      return running.ended
    },
    async printed(pattern) {
      await until(() => running.hasEnded || pattern.test(running.stdout))
      const match = pattern.exec(running.stdout)
      if (!match) throw new Error(`It ended without printing ${pattern}:\n${running.stdout}${running.stderr}`)
      return match
    },
  }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      running[name] += text
    })
  }
  return running
}

export const oxfleet = (args, options) => startProcess([process.execPath, OXFLEET, ...args], options)

/** The command lines of the live processes that have `text` in theirs or in their environment. */
export function processesWith(text) {
  const flags = process.platform === 'linux' ? ['axeww'] : ['-AEww']
  return execFileSync('ps', [...flags, '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .filter((line) => line.includes(text))
    .map((line) => line.trim().slice(0, 160))
}

/** These processes and all that descend from them. */
export function familyOf(pids) {
  const all = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
  const family = new Set(pids)
  for (const member of family) for (const [pid, parent] of all) if (parent === member) family.add(pid)
  return family
}
