import { z } from 'zod'
import { strictObject } from './parse.ts'

/** A host, or with `*.` all below a domain, and perhaps one port. */
export interface Destination {
  host: string
  port: number | undefined
}

/** The host is spelt as a URL would spell it, so that `LOCALHOST` and `127.1` are no ways round a rule. */
export function parseDestination(text: string): Destination | undefined {
  const [, star = '', name, port] =
    /^(\*\.)?(\[[\da-f:.]+\]|[\p{L}\d_-]+(?:\.[\p{L}\d_-]+)*\.?)(?::(\d{1,5}))?$/iu.exec(text) ?? []
  if (!name || !URL.canParse(`http://${name}`) || Number(port) === 0 || Number(port) > 65_535)
    return undefined
  return {
    host: star + new URL(`http://${name}`).hostname.replace(/\.$/, ''),
    port: port ? Number(port) : undefined,
  }
}

export const isLoopbackName = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host)

/** Inside a computer. It is above the ports that the kernel hands out, and unlike any that a project's tests would pick. */
export const PROXY_PORT = 61_128

function findMistake(text: string): string | undefined {
  const { host, port } = parseDestination(text) ?? {}
  if (!host)
    return 'must be one host with no scheme or path, such as docs.example.com, "*.example.com" or "127.0.0.1:5432"'
  if (/^0\.[\d.]+$/.test(host))
    return 'is no address to connect to. Name a port on this machine as "127.0.0.1:5432"'
  if (!isLoopbackName(host)) return undefined
  if (port === PROXY_PORT) return 'is the port that the proxy has in a computer. Use another'
  return port ? undefined : `needs a port, such as "${text}:5432"`
}

const allowed = z.string().superRefine((text, context) => {
  const message = findMistake(text)
  if (message) context.addIssue({ code: 'custom', message })
})

const closed = strictObject({ allow: z.array(allowed).max(1000).default([]) })

/** What a computer may reach beside the gateway and the package registries. */
export const network = z.union(
  [z.literal('open'), closed],
  'must be open, or such as {allow: [docs.example.com]}',
)
export type NetworkTerms = z.infer<typeof network>

/** What one computer may use. A host works out those that are left out from its own size. */
export const limits = strictObject({
  memoryMb: z.int().min(64, 'must be at least 64'),
  processes: z.int().min(32, 'must be at least 32'),
  diskMb: z.int().min(16, 'must be at least 16'),
}).partial()
export type Limits = z.infer<typeof limits>

export const MAX_REFUSED_HOSTS = 20

export const describeRefusedHosts = (hosts: readonly string[]): string =>
  `The network is closed to ${hosts.join(', ')}. To allow that, add to oxfleet.yaml: network: {allow: ${JSON.stringify(hosts).replaceAll(',', ', ')}}`
