import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'

export function findUpward(name: string, folder = process.cwd()): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name)
  return dirname(folder) === folder ? undefined : findUpward(name, dirname(folder))
}
