import type dns from 'node:dns'
import { lookup } from 'node:dns/promises'
import { connect, type LookupFunction, type Server, type Socket } from 'node:net'
import { networkInterfaces } from 'node:os'
import { pipeline } from 'node:stream'
import { type PrepareRequestFunctionOpts, Server as ProxyServer, RequestError } from 'proxy-chain'
import { getProxyForUrl } from 'proxy-from-env'
import {
  type Destination,
  describeRefusedHosts,
  isLoopbackName,
  PROXY_PORT,
  parseDestination,
} from '../../shared/contracts/computer-terms.ts'
import { findRefused, mayResolve, REGISTRIES, type Rule } from './rule.ts'

/** Each takes two of the host's file descriptors. */
const MAX_CONNECTIONS = 512

const PROXY_URL = `http://127.0.0.1:${PROXY_PORT}`
const NO_PROXY = 'localhost,127.0.0.1,::1,0.0.0.0'
const JAVA_PROXY = ['http', 'https']
  .map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`)
  .join(' ')

/** curl reads only the small letters, and Node, Yarn and Java each need telling in their own way. */
export const withProxy = (env: Record<string, string>): Record<string, string> => ({
  ...{ http_proxy: PROXY_URL, https_proxy: PROXY_URL, no_proxy: NO_PROXY },
  ...{ HTTP_PROXY: PROXY_URL, HTTPS_PROXY: PROXY_URL, NO_PROXY },
  ...{ YARN_HTTP_PROXY: PROXY_URL, YARN_HTTPS_PROXY: PROXY_URL, NODE_USE_ENV_PROXY: '1' },
  ...env,
  GRADLE_OPTS: `${JAVA_PROXY} ${env.GRADLE_OPTS ?? ''}`.trim(),
  MAVEN_OPTS: `${JAVA_PROXY} -Daether.connector.http.useSystemProperties=true ${env.MAVEN_OPTS ?? ''}`.trim(),
})

const unbracketed = (host: string) => host.replace(/^\[|\]$/g, '')

/** The host's end of one computer's network: a proxy that judges each connection, and the loopback ports that were named. */
export class ClosedNetwork {
  /** The public hosts that may be reached for now, beside the registries. */
  alsoAllowed: Rule['ifPublic'] = []
  /** Every host that the proxy has let through. */
  readonly reached = new Map<string, Destination>()
  readonly #named: readonly Destination[]
  readonly #onRefused: (host: string) => void
  readonly #servers: Server[] = []
  readonly #sockets = new Set<Socket>()
  #proxy: ProxyServer | undefined
  #isClosed = false

  constructor(named: readonly Destination[], onRefused: (host: string) => void) {
    this.#named = named
    this.#onRefused = onRefused
  }

  /** Where the computer must be listened in. */
  get ports(): number[] {
    const forwarded = this.#named.flatMap(({ host, port }) => (isLoopbackName(host) && port) || [])
    return [...new Set([PROXY_PORT, ...forwarded])]
  }

  /** Takes over a server that listens inside, on one of `ports`. */
  adopt(server: Server): void {
    if (this.#isClosed) return void server.close()
    const address = server.address()
    const port = typeof address === 'object' ? address?.port : undefined
    const outside = this.#named.find((each) => each.port === port && isLoopbackName(each.host))
    this.#servers.push(Object.assign(server, { maxConnections: MAX_CONNECTIONS, allowHalfOpen: true }))
    server.on('error', () => {})
    server.on('connection', (socket) => {
      this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)))
      if (outside && port) {
        const onward = connect({ host: unbracketed(outside.host), port, allowHalfOpen: true, noDelay: true })
        pipeline(socket.setNoDelay(), onward, socket, () => onward.destroy())
      } else {
        this.#proxy ??= new ProxyServer({ prepareRequestFunction: (request) => this.#judge(request) })
        this.#proxy.server.emit('connection', socket)
      }
    })
  }

  close(): void {
    this.#isClosed = true
    for (const server of this.#servers) server.close()
    for (const socket of this.#sockets) socket.destroy()
  }

  async #judge({ hostname, port, isHttp }: PrepareRequestFunctionOpts) {
    const host = parseDestination(hostname)?.host
    if (!host || host.startsWith('*')) throw new RequestError('That is no host.', 400)
    const target = { host, port }
    const rule: Rule = {
      named: this.#named,
      ifPublic: this.alsoAllowed === 'any' ? 'any' : [...REGISTRIES, ...this.alsoAllowed],
      ownAddresses: Object.values(networkInterfaces()).flatMap((all = []) =>
        all.map(({ address }) => address),
      ),
    }
    const found = mayResolve(rule, target)
      ? await lookup(unbracketed(host), { all: true }).catch(() => [])
      : []
    const refused = findRefused(
      rule,
      target,
      found.map(({ address }) => address),
    )
    if (refused) {
      this.#onRefused(refused)
      throw new RequestError(`${describeRefusedHosts([refused])}\n`, 403)
    }
    this.reached.set(`${host}:${port}`, target)
    // Behind a proxy, this machine may be unable to resolve a public name.
    const upstreamProxyUrl = isLoopbackName(host)
      ? ''
      : getProxyForUrl(`${isHttp ? 'http' : 'https'}://${host}:${port}`)
    if (upstreamProxyUrl) return { upstreamProxyUrl }
    const [first] = found
    if (!first) throw new RequestError(`${host} could not be resolved.\n`, 502)
    return { dnsLookup: pinTo(first, found) as typeof dns.lookup }
  }
}

/** A second lookup could give another answer than the one that was judged. */
const pinTo =
  (first: dns.LookupAddress, all: dns.LookupAddress[]): LookupFunction =>
  (_, options, answer) =>
    options.all ? answer(null, all) : answer(null, first.address, first.family)
