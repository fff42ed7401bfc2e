import type { Config } from './schema.ts'

/** Every interval of host liveness follows from one setting, so they cannot be set against each other. */
export function heartbeat(config: Config) {
  const lostAfterMs = config.recovery.hostTimeoutSeconds * 1000
  const everyMs = Math.min(lostAfterMs / 5, 3000)
  return { everyMs, lateAfterMs: lostAfterMs / 2, lostAfterMs }
}
