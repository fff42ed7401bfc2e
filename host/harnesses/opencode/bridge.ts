import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { z } from 'zod'
import { messageOf } from '../../../shared/errors/errors.ts'
import { hangUp, listen, readBody, whenClosed } from '../../../shared/http/server.ts'
import type { Toolbox } from '../../tools/toolbox.ts'
import { TOOLS } from '../../tools/toolbox.ts'

const question = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('tools') }),
  z.object({ kind: z.literal('briefing'), sessionID: z.string() }),
  z.object({
    kind: z.literal('call'),
    sessionID: z.string(),
    callID: z.string(),
    tool: z.string(),
    input: z.unknown(),
  }),
])
export type Question = z.infer<typeof question>

export type Definitions = Record<string, { description: string; parameters: object }>

export interface Briefing {
  key: string
  system: string
  /** What a conversation is told again once its beginning has been summarized. */
  restatement: string
}

export interface Answer {
  isError: boolean
  output: string
  attachments: { type: 'file'; mime: string; url: string }[] | undefined
}

export interface Party {
  briefing: Briefing
  run: Toolbox['run']
}

/** The host's end of the plugin in one OpenCode server. */
export class Bridge {
  /** By the id of their conversation. */
  readonly parties = new Map<string, Party>()
  /** Whether the plugin has loaded. Without it, OpenCode would quietly use tools of its own. */
  isReached = false
  readonly #password: string
  readonly #server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, outgoing) => {
    this.#answer(incoming, outgoing).then(
      (answer) => outgoing.end(JSON.stringify(answer)),
      (error) => outgoing.writeHead(400).end(messageOf(error)),
    )
  })

  constructor(password: string) {
    this.#password = password
  }

  /** Gives its address. */
  start(): Promise<string> {
    return listen(this.#server)
  }

  stop(): Promise<void> {
    return hangUp(this.#server)
  }

  async #answer(
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<Definitions | Briefing | Answer> {
    if (incoming.headers.authorization !== this.#password) throw new Error('Only OpenCode may ask here.')
    const gone = whenClosed(outgoing)
    const asked = question.parse(JSON.parse(String(await readBody(incoming))))
    this.isReached = true
    if (asked.kind === 'tools') return TOOLS
    const party = this.parties.get(asked.sessionID)
    if (!party) throw new Error('This conversation has ended.')
    if (asked.kind === 'briefing') return party.briefing
    const { isError, output, picture } = await party.run(asked.tool, asked.callID, asked.input, gone)
    const url = picture && `data:${picture.mime};base64,${picture.bytes.toString('base64')}`
    return { isError, output, attachments: url ? [{ type: 'file', mime: picture.mime, url }] : undefined }
  }
}
