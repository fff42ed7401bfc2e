import { hasCode, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { describeFailedCommand } from '../../shared/lifecycle/feedback.ts'
import { tail } from '../../shared/text/text.ts'
import type { Harness, HarnessContext } from './contract/harness.ts'

const SUMMARY_LENGTH = 4000

/** Any program, with the brief on stdin. After a lost host it starts again, on the files of its last checkpoint. */
export function commandHarness(
  argv: string[],
  { assignment, slot, gatewayUrl, mcpUrl, emit }: HarnessContext,
): Harness {
  return {
    async work(_conversation, signal) {
      const result = await slot
        .check(argv, {
          signal,
          input: assignment.brief,
          env: {
            ...assignment.secrets.harness,
            OPENAI_BASE_URL: gatewayUrl,
            OPENAI_API_KEY: assignment.gatewayKey,
            OXFLEET_MCP_URL: mcpUrl,
            OXFLEET_MODEL: assignment.model.name,
            OXFLEET_TASK_TITLE: assignment.title,
          },
          onText: (text) =>
            emit({ type: 'harness.terminal', data: { phase: 'harness', callId: null, text } }),
        })
        .catch((error) => {
          signal.throwIfAborted()
          if (hasCode(error, 'interrupted')) throw error
          throw new OxfleetError('harness_failed', `The harness could not be started: ${messageOf(error)}`)
        })
      if (result.exitCode === 0) return tail(result.output.trim(), SUMMARY_LENGTH)
      throw new OxfleetError('harness_failed', describeFailedCommand({ ...result, command: argv.join(' ') }))
    },
    save: async () => undefined,
    close: async () => {},
  }
}
