import { request } from 'undici'
import { getAnnouncement } from '../../db/receipts/announcements.ts'
import { codeOf, OxfleetError } from '../../shared/errors/errors.ts'
import { openProxyAgent } from '../../shared/http/proxy-agent.ts'
import { scrub } from '../../shared/text/safe-text.ts'
import { clip } from '../../shared/text/text.ts'
import type { SyncJob } from '../jobs/sync-job.ts'

const TIMEOUT_MS = 10_000
const TEXT_LENGTH = 2000

/** These three are all that Slack reads as markup for a mention or a link. */
const escapeForSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

/** Posts to the webhook. Nothing there can be looked up, so after a lost answer it is sent again, with the same id. */
export const announce: SyncJob = {
  async work({ store, config: { webhook, publicUrl }, env, secrets }, id) {
    const url = webhook?.url ?? env[webhook?.urlEnv ?? '']
    if (!url) return undefined
    const { news, createdAt } = await getAnnouncement(store.db, id)
    const text = clip(scrub(news.text, secrets), TEXT_LENGTH)
    const link = publicUrl
      ? `${publicUrl.replace(/\/+$/, '')}/chat/${news.childId ? `child/${news.childId}` : `d/${news.dispatchId}`}`
      : null
    const body = JSON.stringify(
      webhook?.format === 'slack'
        ? { text: escapeForSlack([text, link].filter(Boolean).join('\n')), unfurl_links: false }
        : { id, at: createdAt, ...news, text, url: link },
    )
    const dispatcher = openProxyAgent()
    const options = {
      dispatcher,
      body,
      headers: { 'content-type': 'application/json' },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }
    // Its address is a secret, so no error may quote it.
    const statusCode = await request(url, { method: 'POST', ...options })
      .then(({ statusCode, body }) => body.dump().then(() => statusCode))
      .catch((error) => {
        throw new OxfleetError(
          'webhook_unavailable',
          `The webhook cannot be reached (${codeOf(error) ?? 'timed out'}).`,
        )
      })
      .finally(() => dispatcher.destroy())
    if (statusCode < 300) return undefined
    throw new OxfleetError(
      statusCode >= 500 || statusCode === 429 ? 'webhook_unavailable' : 'webhook_refused',
      `The webhook answered ${statusCode}.`,
    )
  },
  onSetback: async () => undefined,
}
