import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** The nearest file or folder with one of these names. */
export function findUpward(names: readonly string[], folder = process.cwd()): string | undefined {
  const path = names.map((name) => join(folder, name)).find(existsSync)
  return path ?? (dirname(folder) === folder ? undefined : findUpward(names, dirname(folder)))
}
