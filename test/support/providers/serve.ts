import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { hangUp, listen } from '../../../shared/http/server.ts'
import { chat } from './formats/chat.ts'
import { messages } from './formats/messages.ts'
import { responses } from './formats/responses.ts'
import { sizeOf, summarize } from './prompt.ts'
import { createModelRunner } from './run-model.ts'

const FORMATS = { chat, messages, responses }
const UNKNOWN_ROUTE = { status: 404, message: 'Unknown route' }

const sendJson = (outgoing, status, json) =>
  outgoing
    .writeHead(status, { 'content-type': 'application/json', ...outgoing.getHeaders() })
    .end(JSON.stringify(json))

const addHeaders = (outgoing, headers = {}) => outgoing.setHeaders(new Map(Object.entries(headers)))

async function sendStream(outgoing, { content, ending, failure }, before) {
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of content) outgoing.write(event)
  const outcome = await before
  if (outcome !== 'break')
    for (const event of outcome === 'error' ? failure() : ending()) outgoing.write(event)
  outgoing.end()
}

/**
 * Serves a provider on loopback. A fault is `{ status = 400, message, ...details }`, and a provider has:
 * - `path`, `wires`, and `models` by id, each with its `prices`, `maxOutput` and `cache`
 * - `pages`, what a GET answers, and `isPublic` for those that need no key
 * - `findKeyFault`, `unknownModel`, and `findFaults`, which yields the rules that a request breaks
 * - `errorBody`, a fault in the provider's own shape
 * - its habits, if any: `chat`, `thinks`, `hidesThinking`, `uncachedWire`, `charge`, `flatTokens` and
 *   `receipt`
 * - `settings`, if any, which a test may change on the stand-in
 */
export async function serve(provider, script = () => ({ text: 'Hello there.' })) {
  const standIn = {
    script,
    baseUrl: '',
    requests: [],
    faults: [],
    billUsd: 0,
    billedTokens: 0,
    now: Date.now,
    limit: undefined,
    throttled: 0,
    ...structuredClone(provider.settings),
    stop: () => hangUp(server),
    restart: () => listen(server, Number(new URL(standIn.baseUrl).port)),
  }
  /** The seals that this stand-in gave out, with the reasoning that each signs, and the items that it stored. */
  const issued = { seals: new Map(), items: new Map() }
  const runModel = createModelRunner(standIn)

  const refuse = (outgoing, { status = 400, body, ...fault }, wire) =>
    sendJson(outgoing, status, body === undefined ? provider.errorBody({ status, ...fault }, wire) : body)

  function show(route, query, headers, outgoing) {
    const page = provider.pages[route]?.(standIn, query)
    if (!page) return refuse(outgoing, UNKNOWN_ROUTE)
    const fault = !provider.isPublic?.(route, standIn) && provider.findKeyFault(headers)
    return fault ? refuse(outgoing, fault) : sendJson(outgoing, 200, page)
  }

  /** Gives the `exchange` that a request begins, or its first `fault`. */
  function admit(wire, headers, json) {
    const early = wire ? provider.findKeyFault(headers, wire) : UNKNOWN_ROUTE
    if (early) return { fault: early }
    const format = FORMATS[wire]
    let body, prompt
    try {
      body = JSON.parse(json)
      prompt = format.read(body, issued)
    } catch (error) {
      return { fault: { message: `The request is malformed: ${error.message}` } }
    }
    const model = provider.models[body.model]
    if (!model) return { fault: { status: 404, ...provider.unknownModel(body.model) } }
    const exchange = { provider, issued, wire, format, headers, body, prompt, model, size: sizeOf(prompt) }
    const [fault] = provider.findFaults(exchange)
    return { fault, exchange }
  }

  async function answer(exchange, outgoing) {
    const { wire, format, headers, body, prompt, size } = exchange
    const { flatTokens } = provider
    const limit = standIn.limit?.(flatTokens ? flatTokens.input + flatTokens.output : size, Date.now())
    addHeaders(outgoing, limit?.headers)
    if (limit?.isAllowed === false) {
      standIn.throttled += 1
      return refuse(outgoing, { status: 429, message: 'Rate limit reached' }, wire)
    }

    const request = { wire, headers, body, size, ...summarize(prompt), isOpen: true, wasAborted: false }
    standIn.requests.push(request)
    outgoing.on('close', () => Object.assign(request, { isOpen: false, wasAborted: !outgoing.writableEnded }))
    const reply = await standIn.script(request)
    addHeaders(outgoing, reply.headers)
    if (reply.status) return refuse(outgoing, reply, wire)

    if (reply.events) return sendStream(outgoing, { content: reply.events, ending: () => [] })

    const answered = runModel(exchange, reply)
    request.billed = answered.billed
    if (!body.stream) return sendJson(outgoing, 200, format.whole(answered))
    return sendStream(outgoing, format.stream(answered), reply.before)
  }

  async function handle(incoming, outgoing) {
    const { pathname, searchParams } = new URL(incoming.url, standIn.baseUrl)
    const route = pathname.startsWith(provider.path) && pathname.slice(provider.path.length)
    if (incoming.method === 'GET') return show(route, searchParams, incoming.headers, outgoing)
    const wire = provider.wires.find((name) => FORMATS[name].route === route)
    const { fault, exchange } = admit(wire, incoming.headers, await text(incoming))
    if (!fault) return answer(exchange, outgoing)
    standIn.faults.push(fault.message)
    return refuse(outgoing, fault, wire)
  }

  const server = createServer((incoming, outgoing) =>
    handle(incoming, outgoing).catch(() => outgoing.destroy()),
  )
  standIn.baseUrl = `${await listen(server)}${provider.path}`
  return standIn
}
