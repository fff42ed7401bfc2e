import { stream } from 'hono/streaming'
import { parse } from '../../shared/contracts/parse.ts'
import { type DraftReply, describeUnfinished, plainConversation } from '../../shared/contracts/wires.ts'
import { identifyDrafter } from '../gateway/caller.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { bearerOf } from '../http/access.ts'
import type { ApiContext, App } from '../http/context.ts'
import { toOxfleetError } from '../http/problems.ts'
import { readJson, whenGone } from '../http/route.ts'

const FILL_EVERY_MS = 30_000

/** Where a forge worker asks the model for a goal's next issues, with the key of the backlog that pays for it. */
export function draftRoute(app: App, api: ApiContext, gateway: Gateway): void {
  app.post('/drafts', async (c) => {
    const caller = await identifyDrafter(api, bearerOf(c))
    const conversation = parse(plainConversation, await readJson(c), 'invalid_request')
    const gone = whenGone(c)
    c.header('content-type', 'application/json')
    return stream(c, async (response) => {
      // A model may think for longer than a proxy waits in silence.
      const filling = setInterval(() => response.write('\n'), FILL_EVERY_MS)
      let text = ''
      const reply = await gateway
        .ask(caller, conversation, (more) => (text += more), gone)
        .then(
          (ending): DraftReply => {
            const how = describeUnfinished(ending)
            return how ? { code: 'reply_unfinished', message: `The model's reply ${how}.` } : { text }
          },
          (thrown): DraftReply | undefined => {
            if (gone.aborted) return undefined
            const { code, message } = toOxfleetError(thrown, api.log)
            return { code, message }
          },
        )
      clearInterval(filling)
      if (reply) await response.write(JSON.stringify(reply))
    })
  })
}
