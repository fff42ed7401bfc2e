import { randomBytes } from 'node:crypto'
import { readFile, rename, writeFile } from 'node:fs/promises'
import { unlessCode } from '../../shared/errors/errors.ts'

export const readIfPresent = (path: string): Promise<string | undefined> =>
  readFile(path, 'utf8').catch(unlessCode('ENOENT'))

export async function writeAtomically(path: string, text: string): Promise<void> {
  await writeFile(`${path}.new`, text, { mode: 0o600, flush: true })
  await rename(`${path}.new`, path)
}

export async function ensurePassword(path: string): Promise<string> {
  const stored = (await readIfPresent(path))?.trim()
  if (stored) return stored
  const password = randomBytes(24).toString('hex')
  await writeAtomically(path, `${password}\n`)
  return password
}
