import { MAX_BLOB_BYTES } from '../../shared/contracts/host-protocol.ts'
import type { ErrorCode } from '../../shared/errors/codes.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { GIT_TIMEOUT_MS } from '../../shared/git/run-git.ts'
import { captureProgram } from '../../shared/launch/run-program.ts'
import type { Env } from '../sandbox/sandbox.ts'
import type { Slot } from './slot.ts'

/** Not a guard, as the sandbox is that: it keeps a repository's hooks from vetoing or slowing a checkpoint. */
const PLAIN_GIT = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_PARAMETERS:
    "'core.hooksPath=/dev/null' 'core.fsmonitor=false' 'gc.auto=0' 'maintenance.auto=false' 'core.quotePath=true' 'commit.gpgSign=false'",
  LC_ALL: 'C',
}

/** Runs a shell script of ours in the clone, inside the sandbox, and gives its stdout. Throws `code` when it fails. */
export async function runScript(
  slot: Slot,
  code: ErrorCode,
  script: string,
  args: string[],
  signal: AbortSignal,
  more: Env = {},
): Promise<Buffer> {
  const { computer } = slot
  // Git must not look above the clone for a repository, should the harness have deleted this one.
  const env = {
    ...computer.env,
    ...slot.identity,
    ...more,
    HOME: computer.paths.home,
    GIT_DIR: '.git',
    GIT_WORK_TREE: '.',
    ...PLAIN_GIT,
  }
  const { exitCode, timedOut, stdout, said } = await captureProgram(
    computer.launch(['/bin/sh', '-ec', script, 'sh', ...args], env),
    { signal, timeoutMs: GIT_TIMEOUT_MS, maxBytes: MAX_BLOB_BYTES },
  )
  computer.lost.throwIfAborted()
  if (exitCode !== 0) {
    throw new OxfleetError(code, timedOut ? 'git did not finish in time' : said || 'git was killed')
  }
  if (!stdout) {
    throw new OxfleetError(code, `its changes are over the limit of ${MAX_BLOB_BYTES / 2 ** 20} MiB`)
  }
  return stdout
}
