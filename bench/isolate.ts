import { existsSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { execa } from 'execa'
import { findProgram } from '../cli/services/programs.ts'
import { packagePath } from '../shared/runtime/package-root.ts'
import { downloadProjects } from './verdicts/projects.ts'

export const peerPath = (...parts) => packagePath('bench/peers', ...parts)

export const isIsolated = () =>
  existsSync(peerPath('node_modules')) &&
  Object.values(networkInterfaces())
    .flat()
    .every(({ internal }) => internal)

/**
 * Fetches what the benchmarks need, and runs this command again where there is no network but loopback, since Portkey
 * listens on every interface. Gives its exit code.
 */
export async function runIsolated(names) {
  if (!existsSync(peerPath('node_modules')))
    await execa('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
      cwd: peerPath(),
      stdio: 'inherit',
    })
  if (names.includes('verdicts')) await downloadProjects()
  for (const name of ['postgres', 'redis', 'ripgrep', 'bubblewrap'])
    await findProgram(name, { env: process.env, notify: console.log })
  const [asUser, plainly] =
    process.getuid() === 0
      ? [[], '']
      : [['--map-current-user', '--keep-caps'], 'setpriv --ambient-caps=-all --inh-caps=-all']
  const script = `PATH=$PATH:/usr/sbin ip link set lo up && exec ${plainly} "$@"`
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
  const { exitCode, code, shortMessage } = await execa(
    'unshare',
    ['--net', ...asUser, 'sh', '-c', script, 'sh', ...self],
    {
      stdio: 'inherit',
      reject: false,
    },
  )
  if (code) console.error(`The benchmarks need Linux, with unshare and ip: ${shortMessage}`)
  return exitCode ?? 1
}
