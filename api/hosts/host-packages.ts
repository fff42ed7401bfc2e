import { readFile } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { dirname, join } from 'node:path'
import { packagePath } from '../../shared/runtime/package-root.ts'

const ENTRIES = ['dist/cli/main.js', 'dist/cli/commands/host.js']

/** The compiler leaves each import on one line. */
const IMPORT = /^(?:import|export) (?:.* from )?['"]([^'"]+)['"];$/gm
/** A script of ours that runs as a process of its own, and a package that is only looked up. */
const SCRIPT = /\bpackagePath\('(dist\/[^']+\.js)'\)/g
const LOOKED_UP = /\.resolve\('([^'.][^']*)\/package\.json'\)/g

/** The packages that `oxfleet host` can load, as the built code shows. Other commands are imported only when they are run. */
export async function listHostPackages(): Promise<string[]> {
  const files = new Set(ENTRIES)
  const packages = new Set<string>()
  // The set grows as it is walked.
  for (const file of files) {
    const code = await readFile(packagePath(file), 'utf8')
    const find = (pattern: RegExp) => [...code.matchAll(pattern)].map(([, target = '']) => target)
    for (const script of find(SCRIPT)) files.add(script)
    for (const target of [...find(IMPORT), ...find(LOOKED_UP)]) {
      if (target.startsWith('.')) {
        if (target.endsWith('.js')) files.add(join(dirname(file), target))
      } else if (!isBuiltin(target)) packages.add(target.split('/', target.startsWith('@') ? 2 : 1).join('/'))
    }
  }
  return [...packages].sort()
}
