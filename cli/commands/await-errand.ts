import type { z } from 'zod'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { pause } from '../../shared/runtime/timing.ts'
import type { Connection } from '../fleet/connect.ts'
import { notify } from '../output/terminal.ts'

const PATIENCE_MS = 30_000

/** Reads `path` until the forge role has done what it was told, and says so if that takes too long. */
export async function awaitErrand<Errand extends { error: Failure | null }>(
  { client, isLive, signal }: Connection,
  path: string,
  shape: z.ZodType<Errand>,
  hasEnded: (errand: Errand) => boolean,
): Promise<Errand> {
  const until = Date.now() + PATIENCE_MS
  for (;;) {
    const errand = await client.get(path, shape)
    if (hasEnded(errand)) return errand
    if (Date.now() > until || signal.aborted) {
      const rest = isLive
        ? 'The server goes on trying.'
        : 'It is tried again at the next start of the server.'
      notify(`${errand.error?.message ?? 'It is not done yet.'} ${rest}`)
      return errand
    }
    await pause(100, signal)
  }
}
