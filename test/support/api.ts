import { randomUUID } from 'node:crypto'
import { createParser } from 'eventsource-parser'
import { until } from './until.ts'

export const TOKEN = 'test-operator-token-0123456789'

export const isFinal = ({ state }) => ['completed', 'failed', 'cancelled'].includes(state)

/** A task whose prompt is a shell script, for the `sh` profile. The rest of the brief is never reached. */
export const sh = (id, script, more = {}) => ({ id, prompt: `${script}\nexit $?`, profile: 'sh', ...more })

/** The HTTP API as any script would use it, with nothing of Oxfleet's own client. */
export function apiAt(url, repository) {
  async function request(method, path, body, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    })
    const text = await response.text()
    const isJson = response.headers.get('content-type')?.includes('json')
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text }
  }
  async function ok(...args) {
    const { status, body } = await request(...args)
    if (status >= 300) throw new Error(`${args[0]} ${args[1]} gave ${status}: ${JSON.stringify(body)}`)
    return body
  }
  const keyed = (key = randomUUID()) => ({ 'idempotency-key': key })

  const api = {
    url,
    request,
    get: (path) => ok('GET', path),
    post: (path, body, key) => ok('POST', path, body, keyed(key)),
    patch: (id, body) => ok('PATCH', `/chat/dispatches/${id}`, body),
    tryDispatch: (body, key) => request('POST', '/chat/dispatches', { repository, ...body }, keyed(key)),
    dispatch: (body, key) => api.post('/chat/dispatches', { repository, ...body }, key),
    receipt: (id) => api.get(`/chat/dispatches/${id}`),
    children: async (id) => (await api.get(`/chat/dispatches/${id}/children?limit=1000`)).items,
    leases: async () => (await api.get('/fleet/leases')).items,
    /** Waits until `check` holds for the children, and gives them. */
    childrenWhen: (id, check) =>
      until(() => api.children(id).then((children) => check(children) && children)),
    async finished(id) {
      const dispatch = await until(() => api.receipt(id).then((receipt) => isFinal(receipt) && receipt))
      const children = await api.children(id)
      return {
        dispatch,
        children,
        child: children[0],
        by: Object.fromEntries(children.map((child) => [child.taskId, child])),
      }
    },
    run: async (body) => api.finished((await api.dispatch(body)).id),

    /** Reads one connection of a stream until it ends or `stop` says so, adding to `events` as it goes. */
    async events(path, { after, stop = () => false, events = [], signal } = {}) {
      const headers = { authorization: `Bearer ${TOKEN}`, ...(after && { 'last-event-id': after }) }
      const response = await fetch(url + path, { headers, signal })
      let isEnough = false
      const parser = createParser({
        onEvent({ id, event, data }) {
          if (isEnough) return
          events.push({ ...JSON.parse(data), frame: { id, event } })
          isEnough = stop(events.at(-1))
        },
      })
      for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        parser.feed(text)
        if (isEnough) break
      }
      return events
    },
    /** What a child's harness and commands have printed so far. */
    async terminal(childId) {
      const events = await api.events(`/chat/children/${childId}/events?follow=false`)
      return events.flatMap(({ type, data }) => (type === 'harness.terminal' ? [data.text] : [])).join('')
    },
  }
  return api
}
