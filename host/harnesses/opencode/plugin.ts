// Runs inside OpenCode, from a copy, so it imports nothing. It hands every tool call to the host, which runs it in the
// conversation's own computer, and it gives each conversation its key and its system prompt.
import type { Answer, Briefing, Definitions, Question } from './bridge.ts'
import type { Turn } from './conversation.ts'

async function ask<Reply>(question: Question, signal?: AbortSignal): Promise<Reply> {
  const { OXFLEET_BRIDGE_URL: url = '', OPENCODE_SERVER_PASSWORD: password = '' } = process.env
  // Bun would give up on a command after five minutes.
  const options = {
    method: 'POST',
    headers: { authorization: password },
    body: JSON.stringify(question),
    signal,
    timeout: false,
  }
  const response = await fetch(url, options)
  if (!response.ok) throw new Error(await response.text())
  return JSON.parse(await response.text())
}

interface Session {
  briefing: Promise<Briefing>
  lastCall: Promise<unknown>
}

export default async () => {
  const definitions = await ask<Definitions>({ kind: 'tools' })
  const sessions = new Map<string, Session>()
  function sessionOf(sessionID: string): Session {
    const session = sessions.get(sessionID) ?? {
      briefing: ask<Briefing>({ kind: 'briefing', sessionID }),
      lastCall: Promise.resolve(),
    }
    sessions.set(sessionID, session)
    return session
  }

  const toTool = (tool: string, description: string) => ({
    description,
    args: {},
    async execute(
      input: unknown,
      { sessionID, callID, abort }: { sessionID: string; callID: string; abort: AbortSignal },
    ) {
      const session = sessionOf(sessionID)
      const answering = session.lastCall.then(() =>
        ask<Answer>({ kind: 'call', sessionID, callID, tool, input }, abort),
      )
      session.lastCall = answering.catch(() => {})
      const { isError, output, attachments } = await answering
      if (isError) throw new Error(output)
      return { output, attachments }
    },
  })

  return {
    tool: Object.fromEntries(
      Object.entries(definitions).map(([name, { description }]) => [name, toTool(name, description)]),
    ),

    async 'tool.definition'({ toolID }: { toolID: string }, definition: { jsonSchema?: object }) {
      definition.jsonSchema = definitions[toolID]?.parameters ?? definition.jsonSchema
    },

    async 'chat.headers'(
      { sessionID }: { sessionID: string },
      { headers }: { headers: Record<string, string> },
    ) {
      headers.authorization = `Bearer ${(await sessionOf(sessionID).briefing).key}`
    },

    async 'experimental.chat.system.transform'(
      { sessionID }: { sessionID: string },
      { system }: { system: string[] },
    ) {
      // The agent that summarizes a conversation has a prompt of its own, which stays.
      if (!system[0]?.startsWith(process.env.OXFLEET_PROMPT_MARK ?? '')) return
      system.splice(0, system.length, (await sessionOf(sessionID).briefing).system)
    },

    async 'experimental.chat.messages.transform'(_: unknown, { messages }: { messages: Turn[] }) {
      const turn = messages.find(({ parts }) => parts.some(({ type }) => type === 'compaction'))
      if (!turn) return
      const { id: messageID, sessionID } = turn.info
      const { restatement: text } = await sessionOf(sessionID).briefing
      turn.parts = [{ id: 'restatement', messageID, sessionID, type: 'text', text }, ...turn.parts]
    },

    async event({ event }: { event: { type: string; properties: { info?: { id: string } } } }) {
      if (event.type === 'session.deleted') sessions.delete(event.properties.info?.id ?? '')
    },
  }
}
