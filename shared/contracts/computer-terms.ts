import { z } from 'zod'
import { strictObject } from '../parse.ts'

/** A host, or with `*.` all below a domain, and perhaps one port. */
export interface Destination {
  host: string
  port: number | undefined
}

/** The host is spelt as a URL would spell it, so that `LOCALHOST` and `127.1` are no ways round a rule. */
export function parseDestination(text: string): Destination | undefined {
  const [, star = '', name, port] =
    /^(\*\.)?(\[[\da-f:.]+\]|[^\s:/@?#*\\[\]]+)(?::(\d{1,5}))?$/i.exec(text) ?? []
  if (!name || !URL.canParse(`http://${name}`) || Number(port) === 0 || Number(port) > 65_535)
    return undefined
  return {
    host: star + new URL(`http://${name}`).hostname.replace(/\.$/, ''),
    port: port ? Number(port) : undefined,
  }
}

export const isLoopbackName = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host)

const allowed = z.string().superRefine((text, context) => {
  const destination = parseDestination(text)
  const message = destination
    ? isLoopbackName(destination.host) && !destination.port && `needs a port, such as "${text}:5432"`
    : 'must be a host with no scheme or path, such as docs.example.com, "*.example.com" or "127.0.0.1:5432"'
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
  memoryMb: z.int().min(64),
  processes: z.int().min(32),
  diskMb: z.int().min(16),
}).partial()
export type Limits = z.infer<typeof limits>

export const MAX_REFUSED_HOSTS = 20

export const describeRefusedHosts = (hosts: readonly string[]): string =>
  `The network is closed to ${hosts.join(', ')}. To allow that, add to oxfleet.yaml: network: {allow: ${JSON.stringify(hosts).replaceAll(',', ', ')}}`
