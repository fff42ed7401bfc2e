import { agentContext as shape } from '../../shared/contracts/agent-context.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { findDispatchId } from './find-receipt.ts'

/** On one line, so that it keeps to its size. */
export const agentContext = (phase: string, flags: CommonFlags & { dispatch?: string }) =>
  withServer(flags, async ({ client }) => {
    const dispatchId = flags.dispatch && (await findDispatchId(client, flags.dispatch))
    const query = new URLSearchParams({ phase, ...(dispatchId && { dispatchId }) })
    process.stdout.write(`${JSON.stringify(await client.get(`/agent-context?${query}`, shape))}\n`)
    return 0
  })
