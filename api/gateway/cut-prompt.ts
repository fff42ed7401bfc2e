import type { Route } from '../../shared/config/routes.ts'
import type { Failed } from './upstream.ts'
import type { Usage } from './wires/wire.ts'

/** No server runs with a smaller window. A lower count leaves out what was cached. */
const SMALLEST_WINDOW = 1024

/** Ollama and LM Studio drop what does not fit their window, and answer as if they had read it all. */
export function findCutPrompt(
  { model }: Route,
  estimate: number,
  usage: Usage | undefined,
): Failed | undefined {
  const read = usage?.inputTokens ?? 0
  if (!model.dialect?.cutsPrompts || read < SMALLEST_WINDOW || read >= estimate / 2) return undefined
  const [some, all, window] = [read, estimate, model.contextTokens].map((tokens) =>
    tokens.toLocaleString('en-US'),
  )
  const message = `read only ${some} of the prompt's ${all} or so tokens. Give the model a window of ${window} on its server, as its contextTokens say.`
  const failure = { fault: 'unsupported', message, waitMs: undefined, isMidReply: true } as const
  return { outcome: 'broken', failure, status: 400, readings: [] }
}
