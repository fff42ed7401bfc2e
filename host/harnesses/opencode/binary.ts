import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { OxfleetError } from '../../../shared/errors.ts'

/** OpenCode's own launcher works only after its install script has run, and npm may not run those. */
export function findOpenCode(): string {
  const require = createRequire(createRequire(import.meta.url).resolve('opencode-ai/package.json'))
  const base = `opencode-${process.platform}-${process.arch}`
  const isLinux = process.platform === 'linux'
  const lacksAvx2 =
    isLinux && process.arch === 'x64' && !/\bavx2\b/.test(readFileSync('/proc/cpuinfo', 'utf8'))
  const name = `${base}${lacksAvx2 ? '-baseline' : ''}${existsSync('/etc/alpine-release') ? '-musl' : ''}`
  try {
    return join(dirname(require.resolve(`${name}/package.json`)), 'bin/opencode')
  } catch {
    throw new OxfleetError(
      'program_missing',
      `The package ${name} is not installed. Install Oxfleet again, with its optional dependencies.`,
    )
  }
}
