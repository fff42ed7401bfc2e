import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'

/** A file that ships with the package, found alike from the sources and from `dist/`. */
export function packagePath(...parts: string[]): string {
  const above = fileURLToPath(new URL('../..', import.meta.url))
  return join(existsSync(join(above, 'package.json')) ? above : dirname(above), ...parts)
}

export const packageVersion = (): string =>
  z.object({ version: z.string() }).parse(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')))
    .version
