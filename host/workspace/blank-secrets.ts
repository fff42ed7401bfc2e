import { chmod, lstat, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { Redactor } from '../../shared/redact.ts'

/**
 * Writes over the secrets in every file below `folder`, with as many x's, so that a binary file stays whole. It runs outside
 * the sandbox, where nothing is running, and follows no link.
 */
export async function blankSecrets(folder: string, secrets: readonly string[]): Promise<void> {
  const { forms } = new Redactor(secrets)
  if (forms.length === 0) return
  const options = { cwd: folder, input: forms.join('\n'), env: { LC_ALL: 'C' }, reject: false }
  const found = await execa('grep', ['-rlF', '--null', '-D', 'skip', '-f', '-', '.'], options)
  if (found.exitCode !== 0 && found.exitCode !== 1) throw found
  for (const name of found.stdout.split('\0').filter(Boolean)) {
    const path = join(folder, name)
    const [content, { mode }] = await Promise.all([readFile(path), lstat(path)])
    for (const form of forms) {
      for (let at = content.indexOf(form); at !== -1; at = content.indexOf(form, at + 1)) {
        content.fill('x', at, at + Buffer.byteLength(form))
      }
    }
    await chmod(path, 0o600)
    await writeFile(path, content)
    await chmod(path, mode)
  }
}
