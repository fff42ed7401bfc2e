import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, it, onTestFinished } from 'vitest'
import { missingLibraries } from '../../cli/services/fetch-packages.ts'
import { cacheFolder } from '../../cli/services/program-cache.ts'
import { installAdvice } from '../../cli/services/program-catalog.ts'
import { findProgram } from '../../cli/services/programs.ts'
import { scratchFolder, writeScript } from './scratch.ts'

// The stand-in package tools record their calls, and unpack programs that print how they were started.
const PRELUDE = `PATH=/usr/bin:/bin; echo "\${0##*/} $*" >> "$CALLS"
place() { mkdir -p "\${1%/*}"; printf '#!/bin/sh\\necho "libraries:$LD_LIBRARY_PATH"\\n' > "$1"; chmod u+x "$1"; }`

const APT_GET = `case " $* " in
  *" --simulate "*) echo "$SIMULATION" ;;
  *" download "*) while [ "$1" != download ]; do shift; done; shift; touch "$@" ;;
esac`

const DPKG_DEB = `case "\${2##*/}" in
  ripgrep) place "$3/usr/bin/rg" ;;
  bubblewrap) place "$3/usr/bin/bwrap" ;;
  lib*) place "$3/usr/lib/some-linux-gnu/libextra.so.1" ;;
esac`

const MICROMAMBA = 'while [ "$1" != --prefix ]; do shift; done; place "$2/bin/bwrap"'

async function machineWith(tools: Record<string, string>, extraEnv: NodeJS.ProcessEnv = {}) {
  const folder = await scratchFolder()
  const [bin, cache, log] = [join(folder, 'bin'), join(folder, "it's a cache"), join(folder, 'calls')]
  for (const [name, body] of Object.entries(tools)) await writeScript(join(bin, name), `${PRELUDE}\n${body}`)
  const notices: string[] = []
  const options = {
    env: { PATH: bin, OXFLEET_CACHE_DIR: cache, CALLS: log, ...extraEnv },
    notify: (message: string) => void notices.push(message),
  }
  const calls = async (word: string) =>
    (await readFile(log, 'utf8').catch(() => '')).split('\n').filter((line) => line.split(' ').includes(word))
  return { bin, cache, options, notices, calls }
}

const debian = { 'apt-get': APT_GET, 'dpkg-deb': DPKG_DEB }

describe('findProgram', () => {
  it.runIf(process.platform === 'linux').each(['postgres', 'redis', 'ripgrep', 'bubblewrap'] as const)(
    'gives a real %s that runs with an empty environment',
    async (name) => {
      const { path } = await findProgram(name, { env: process.env, notify() {} })
      expect((await execa(path, ['--version'], { env: {}, extendEnv: false })).stdout).toMatch(/\d+\.\d+/)
    },
  )

  it('prefers an installed program, and takes Valkey for Redis', async () => {
    const { bin, options, notices } = await machineWith({ ...debian, 'valkey-server': '' })
    expect(await findProgram('redis', options)).toEqual({ path: join(bin, 'valkey-server'), root: undefined })
    expect(notices).toEqual([])
  })

  it('downloads once for racing callers, with one update for all programs', async () => {
    const { options, calls } = await machineWith({ ...debian, micromamba: MICROMAMBA })
    const [first, second] = await Promise.all([
      findProgram('ripgrep', options),
      findProgram('ripgrep', options),
      findProgram('bubblewrap', options),
    ])
    expect(second).toEqual(first)
    expect(first.path).toBe(`${first.root}/usr/bin/rg`)
    expect(await calls('update')).toHaveLength(1)
    expect(await calls('download')).toHaveLength(2)
    expect(await calls('micromamba')).toEqual([])
  })

  it('answers from the cache in silence, with no package tool left', async () => {
    const { bin, options, notices } = await machineWith(debian)
    const fetched = await findProgram('ripgrep', options)
    await rm(bin, { recursive: true })
    expect(await findProgram('ripgrep', options)).toEqual(fetched)
    expect(notices).toEqual([expect.stringContaining('Fetching ripgrep')])
  })

  it('adds a launcher for unpacked libraries, open to all users whatever the umask', async () => {
    const { options } = await machineWith(debian, { SIMULATION: 'Inst libextra1 (1.0 Debian)' })
    const umask = process.umask(0o077)
    onTestFinished(() => void process.umask(umask))

    const { path, root = '' } = await findProgram('ripgrep', options)
    const { stdout } = await execa(path, { env: {}, extendEnv: false })
    expect(stdout).toBe(`libraries:${root}/usr/lib/some-linux-gnu`)
    for (const part of [root, path, join(root, 'usr/bin/rg')]) {
      expect((await stat(part)).mode & 0o77).toBe(0o55)
    }
  })

  it('replaces a half-filled or damaged entry', async () => {
    const { cache, options } = await machineWith(debian)
    await rm((await findProgram('ripgrep', options)).path)
    await mkdir(join(cache, 'ripgrep-abc123'))

    const { root } = await findProgram('ripgrep', options)
    const entries = (await readdir(cache)).filter((name) => name.startsWith('ripgrep-'))
    expect(entries.map((name) => join(cache, name))).toEqual([root])
  })

  it('falls back to conda-forge, and to no other channel', async () => {
    const { options, calls } = await machineWith({ ...debian, 'apt-get': 'exit 100', micromamba: MICROMAMBA })
    const { path, root } = await findProgram('bubblewrap', options)
    expect(path).toBe(`${root}/env/bin/bwrap`)
    expect(await calls('micromamba')).toEqual([
      expect.stringContaining('--override-channels --channel conda-forge'),
    ])
  })

  it('does not try the next source after Ctrl-C', async () => {
    const { options, calls } = await machineWith({
      ...debian,
      'apt-get': 'kill -INT $$',
      micromamba: MICROMAMBA,
    })
    await expect(findProgram('bubblewrap', options)).rejects.toMatchObject({ code: 'interrupted' })
    expect(await calls('micromamba')).toEqual([])
  })

  it('says what to install and why each source failed', async () => {
    const { options } = await machineWith({ ...debian, 'apt-get': 'echo "E: No network" >&2; exit 100' })
    await expect(findProgram('ripgrep', options)).rejects.toMatchObject({
      code: 'program_missing',
      message: expect.stringMatching(/Install it with.*\n.*E: No network\n.*micromamba is not on PATH/),
    })
  })
})

it.each([
  ['ID=ubuntu\nID_LIKE=debian', 'sudo apt-get update && sudo apt-get install -y postgresql'],
  ['ID="rocky"\nID_LIKE="rhel centos fedora"', 'sudo dnf install -y postgresql-server'],
  ['ID=manjaro\nID_LIKE=arch', 'sudo pacman -S --needed postgresql'],
  ['ID=alpine', 'sudo apk add postgresql'],
  ['ID="opensuse-leap"\nID_LIKE="suse opensuse"', 'sudo zypper install -y postgresql-server'],
])('gives the install command for %j', (osRelease, command) => {
  expect(installAdvice('postgres', { platform: 'linux', osRelease, isRoot: false })).toBe(
    `Install it with: ${command}`,
  )
})

it('advises Homebrew on macOS, which has no bubblewrap', () => {
  const mac = { platform: 'darwin', osRelease: '', isRoot: false } as const
  expect(installAdvice('redis', mac)).toBe('Install it with: brew install redis')
  expect(installAdvice('bubblewrap', mac)).toBe('It runs only on Linux.')
})

it("keeps root's cache out of its home", () => {
  const env = { HOME: '/home/ada', XDG_CACHE_HOME: '/xdg' }
  expect(cacheFolder(env, true)).toBe('/var/cache/oxfleet')
  expect(cacheFolder(env, false)).toBe('/xdg/oxfleet')
  expect(cacheFolder({ HOME: env.HOME }, false)).toBe('/home/ada/.cache/oxfleet')
  expect(cacheFolder({ ...env, OXFLEET_CACHE_DIR: '/chosen' }, true)).toBe('/chosen')
})

it('unpacks missing libraries, but never the C library, LLVM or Perl', () => {
  const packages = ['libc6 [2.36-8]', 'libcap2', 'libllvm14', 'libjson-perl', 'locales', 'libpq5']
  expect(missingLibraries(packages.map((name) => `Inst ${name} (1.0)`).join('\n'))).toEqual([
    'libcap2',
    'libpq5',
  ])
})
