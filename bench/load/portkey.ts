import { steadyPort } from '../../test/support/cluster.ts'
import { startProcess } from '../../test/support/processes.ts'
import { until } from '../../test/support/until.ts'
import { peerPath } from '../isolate.ts'

export async function startPortkey() {
  const port = await steadyPort()
  const main = peerPath('node_modules/@portkey-ai/gateway/build/start-server.js')
  const running = startProcess([process.execPath, main, `--port=${port}`, '--headless'], {
    env: { NODE_ENV: 'production' },
  })
  const url = `http://127.0.0.1:${port}`
  await until(() => fetch(url))
  return { url, stop: () => running.stop('SIGKILL') }
}

export const straightTo = (baseUrl, wire) => ({
  'x-portkey-provider': wire === 'messages' ? 'anthropic' : 'openai',
  'x-portkey-custom-host': baseUrl,
})

/** Each lane is tried first in proportion to its true rate, and then the others, largest first. */
export function balancedOver(lanes) {
  const byRate = lanes.toSorted((a, b) => b.rate - a.rate)
  const config = {
    strategy: { mode: 'loadbalance' },
    retry: { attempts: 5, on_status_codes: [429], use_retry_after_header: true },
    targets: lanes.map((first) => ({
      weight: first.rate,
      strategy: { mode: 'fallback', on_status_codes: [429] },
      targets: [first, ...byRate.filter((lane) => lane !== first)].map(({ baseUrl }) => ({
        provider: 'openai',
        api_key: 'key',
        custom_host: baseUrl,
      })),
    })),
  }
  return { 'x-portkey-config': JSON.stringify(config) }
}
