import { z } from 'zod'
import type { WireName } from './wires.ts'

/** Those that the user installs. Each runs inside its lease's computer, with tools of its own. */
export const residentName = z.enum(['codex', 'claude'])
export type ResidentName = z.infer<typeof residentName>

/** Those that keep a conversation, and need nothing but a model. */
export const agentName = z.enum(['opencode', ...residentName.options])
export type AgentName = z.infer<typeof agentName>

export const harnessName = z.enum([...agentName.options, 'command'])
export type HarnessName = z.infer<typeof harnessName>

export interface Traits {
  title: string
  /** The one format that it speaks. With `any` it changes format between leases, and a command speaks its `own`. */
  format: WireName | 'any' | 'own'
  /** Its state lies in a conversation too, which agrees with the files only while it waits for the model. */
  hasConversation: boolean
  /** It takes a user's messages while it works. */
  isSteerable: boolean
  /**
   * How a model's reply reaches it. Only one that copes with a stream that breaks gets it `streamed`. The others get it all
   * at once: `padded` with filler to keep them waiting, or `whole` after any wait, so that an error keeps its true status.
   */
  replies: 'streamed' | 'padded' | 'whole'
  /** The npm package of its program, which has the harness's name, and the version that Oxfleet is tested with. */
  install?: { name: string; version: string }
}

const AGENT = { hasConversation: true, isSteerable: true }

export const HARNESSES = {
  opencode: { ...AGENT, title: 'OpenCode', format: 'any', replies: 'streamed' },
  codex: {
    ...{ ...AGENT, title: 'Codex', format: 'responses', replies: 'whole' },
    install: { name: '@openai/codex', version: '0.177.3' },
  },
  claude: {
    ...{ ...AGENT, title: 'Claude Code', format: 'messages', replies: 'whole' },
    install: { name: '@anthropic-ai/claude-code', version: '2.1.358' },
  },
  command: {
    title: 'A command',
    format: 'own',
    hasConversation: false,
    isSteerable: false,
    replies: 'padded',
  },
} as const satisfies Record<HarnessName, Traits>

export const DEFAULT_HARNESS = 'opencode' satisfies AgentName

export const onlyWireOf = ({ format }: Traits): WireName | undefined =>
  format === 'any' || format === 'own' ? undefined : format

/** What a host reports that has the harness's program. */
export const capabilityOf = (name: ResidentName): string => `harness:${name}`

export const installCommand = (name: ResidentName): string => `npm install -g ${HARNESSES[name].install.name}`

export const needsOfHarness = (harness: HarnessName | undefined): string[] =>
  residentName.options.filter((name) => name === harness).map(capabilityOf)
