import { rename, stat } from 'node:fs/promises'
import { destination } from 'pino'
import { every } from '../../shared/runtime/timing.ts'
import type { Defer } from './teardown.ts'

const MOST_BYTES = 20 * 2 ** 20

/** A log that moves to `PATH.1`, in place of the one before, when it has grown large. */
export function openLogFile(defer: Defer, path: string) {
  const file = destination({ dest: path, mode: 0o600, sync: true })
  async function rotate(): Promise<void> {
    if ((await stat(path)).size < MOST_BYTES) return
    await rename(path, `${path}.1`)
    file.reopen()
  }
  // Somebody else may be rotating it too.
  const rotating = every(60_000, rotate, () => {})
  defer(() => rotating.stop())
  return file
}
