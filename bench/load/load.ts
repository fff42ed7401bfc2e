import { fork } from 'node:child_process'
import { once } from 'node:events'
import { Client } from 'undici'
import { TOKEN } from '../../test/support/api.ts'
import { MODEL } from '../../test/support/provider.ts'
import { requestOf, WIRES } from './requests.ts'

/** Runs one of this folder's servers as a process of its own. */
export async function startServer(file, argument) {
  const child = fork(new URL(file, import.meta.url), [argument])
  const [url] = await once(child, 'message')
  return { url, stop: () => child.kill() }
}

export const lanesAt = (url, count) =>
  Array.from({ length: count }, (_, n) => ({
    name: `lane${n}`,
    baseUrl: `${url}/${n}/v1`,
    wires: WIRES,
    models: { [MODEL]: { inputUsdPerMTok: 0.01, outputUsdPerMTok: 0.01 } },
  }))

/**
 * Keeps `connections` callers looping for `seconds`, spread over `urls`. Only whole streams that end in time count towards
 * the rate. With `drains`, those still open then are waited for, and count in the percentiles.
 */
export async function load(
  urls,
  connections,
  seconds,
  { headers: more = {}, drains = false, request = requestOf('chat', 0) } = {},
) {
  const [latencies, errors] = [[], []]
  let inTime = 0
  const endsAt = performance.now() + seconds * 1000
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', ...more }
  const clients = Array.from({ length: connections }, (_, n) => new Client(urls[n % urls.length]))
  const timer = setTimeout(
    () => clients.map((client) => client.destroy()),
    (seconds + (drains ? 120 : 0)) * 1000,
  )

  async function loop(client) {
    while (performance.now() < endsAt) {
      const startedAt = performance.now()
      const text = await client
        .request({ path: request.path, method: 'POST', headers, body: request.next() })
        .then(({ body }) => body.text())
        .catch(String)
      if (client.destroyed && !drains) return
      if (text.includes(request.end)) {
        latencies.push(performance.now() - startedAt)
        inTime += Number(performance.now() <= endsAt)
      } else errors.push(text)
    }
  }
  await Promise.all(clients.map(loop))
  clearTimeout(timer)
  await Promise.all(clients.map((client) => client.destroy()))
  latencies.sort((a, b) => a - b)
  const percentile = (share) => latencies[Math.floor(latencies.length * share)]
  return { perSecond: inTime / seconds, p50: percentile(0.5), p99: percentile(0.99), errors }
}
