import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, readFile, realpath, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import { findOpenCode } from '../../../host/harnesses/opencode/server-pool.ts'
import { removeFolder } from '../../../host/sandbox/folders.ts'
import { packagePath } from '../../../shared/runtime/package-root.ts'
import { cleanEnv } from '../processes.ts'

export const openCodePackage = dirname(dirname(findOpenCode()))
export const openCodeVersion = JSON.parse(
  await readFile(packagePath('node_modules/opencode-ai/package.json'), 'utf8'),
).version

/**
 * Runs an instance's own start-up script, with a folder for its disk. Its image has the tools, and OpenCode too unless it
 * is given an npm `registry`. It can reach no package server but that one.
 */
export async function bootVm(metadata, { registry } = {}) {
  const disk = await realpath(await mkdtemp(join(tmpdir(), 'oxfleet-vm-')))
  const root = join(disk, 'opt')
  await mkdir(join(disk, 'stubs'))
  for (const name of registry ? ['apt-get'] : ['apt-get', 'npm']) {
    await writeFile(join(disk, 'stubs', name), `#!/bin/sh\necho "${name} has no server here" >&2\nexit 1\n`, {
      mode: 0o755,
    })
  }
  await mkdir(join(root, `opencode-${openCodeVersion}`), { recursive: true })
  if (!registry)
    await symlink(dirname(openCodePackage), join(root, `opencode-${openCodeVersion}/node_modules`))
  const { PATH, HOME, OXFLEET_CACHE_DIR, XDG_CACHE_HOME } = cleanEnv()
  const npm = {
    npm_config_registry: registry,
    npm_config_cache: join(disk, 'npm'),
    npm_config_update_notifier: 'false',
    npm_config_userconfig: '/dev/null',
  }
  const env = {
    PATH: join(disk, 'stubs') + delimiter + PATH,
    HOME,
    OXFLEET_CACHE_DIR,
    XDG_CACHE_HOME,
    OXFLEET_ROOT: root,
    ...npm,
  }

  // A function, so that the script can never reach this machine's own poweroff.
  const poweroff = 'poweroff() { echo off >&3; sleep 60; }\n'
  const script = spawn('sh', ['-c', poweroff + metadata['startup-script']], {
    cwd: disk,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const ended = once(script, 'exit')
  let isOff = false
  function cutPower() {
    if (!isOff) process.kill(-script.pid, 'SIGKILL')
    isOff = true
  }
  const vm = {
    console: '',
    poweredOff: once(script.stdio[3], 'data')
      .then(() => vm.shutDown())
      .then(cutPower),
    /** As somebody could who had taken the VM over. */
    async readJoinToken() {
      const pid = (await readFile(join(root, 'host.pid'), 'utf8')).trim()
      const { stdout } = await execa('ps', [process.platform === 'linux' ? 'eww' : '-Eww', '-p', pid])
      return /oxj_[\w-]+/.exec(stdout)[0]
    },
    /** As Google does when it preempts with notice. */
    shutDown: () =>
      execa('sh', ['-c', metadata['shutdown-script']], {
        env,
        extendEnv: false,
        timeout: 30_000,
        reject: false,
      }),
    async destroy() {
      cutPower()
      await ended
      await removeFolder(disk)
    },
  }
  for (const stream of [script.stdout, script.stderr]) {
    stream.on('data', (chunk) => {
      vm.console += chunk
    })
  }
  return vm
}
