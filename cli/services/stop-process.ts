import { codeOf, OxfleetError } from '../../shared/errors.ts'
import { pause } from '../../shared/timing.ts'
import { isRunning, type ProcessIdentity } from './process-identity.ts'

const PATIENCE_PER_SIGNAL_MS = 20_000
const POLL_MS = 10

/** Tries each signal in turn, and then SIGKILL. A pid that now belongs to another process gets none. */
export async function stopProcess(
  target: ProcessIdentity,
  signals: readonly NodeJS.Signals[],
): Promise<void> {
  for (const signal of [...signals, 'SIGKILL']) {
    if (!(await isRunning(target))) return
    try {
      process.kill(target.pid, signal)
      // A suspended process acts on a signal only once it runs again.
      process.kill(target.pid, 'SIGCONT')
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error
    }
    const deadline = performance.now() + PATIENCE_PER_SIGNAL_MS
    while (performance.now() < deadline) {
      if (!(await isRunning(target))) return
      await pause(POLL_MS)
    }
  }
  throw new OxfleetError('service_failed', `Process ${target.pid} did not exit, even after SIGKILL.`)
}
