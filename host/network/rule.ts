import { BlockList, isIPv6 } from 'node:net'
import type { Destination } from '../../shared/contracts/computer-terms.ts'
import { isLoopbackName } from '../../shared/contracts/computer-terms.ts'

const HOSTS = {
  javascript:
    'registry.npmjs.org registry.npmjs.com registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org',
  python: 'pypi.org pypi.python.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com',
  rust: 'index.crates.io static.crates.io static.rust-lang.org',
  go: 'proxy.golang.org sum.golang.org',
  java: 'repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org maven.google.com',
  ruby: 'rubygems.org index.rubygems.org',
  dotnet: 'api.nuget.org globalcdn.nuget.org',
  others: 'repo.packagist.org repo.hex.pm builds.hex.pm pub.dev hackage.haskell.org cloud.r-project.org',
}

/** Where the common package managers download from. No forge is among them: it takes anybody's uploads. */
export const REGISTRIES: Destination[] = Object.values(HOSTS)
  .flatMap((hosts) => hosts.split(' '))
  .flatMap((host) => [80, 443].map((port) => ({ host, port })))

export interface Rule {
  /** What the user or this machine's package settings name. These may be private. */
  named: readonly Destination[]
  /** What is allowed only where it is on the public internet. */
  ifPublic: readonly Destination[] | 'any'
  /** The addresses of this machine's interfaces, at which its own services may listen. */
  ownAddresses: readonly string[]
}

type Target = Destination & { port: number }

const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4')

/** An IPv4 range also covers its addresses as IPv6 spells them. */
function toRanges(cidrs: readonly string[]): (address: string) => boolean {
  const list = new BlockList()
  for (const [address = '', bits] of cidrs.map((cidr) => cidr.split('/'))) {
    list.addSubnet(address, Number(bits ?? (isIPv6(address) ? 128 : 32)), familyOf(address))
  }
  return (address) => list.check(address, familyOf(address))
}

/** This machine, and the link on which clouds keep their metadata servers. */
const isLocal = toRanges([
  '0.0.0.0/8',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '::/127',
  'fe80::/10',
  'fd00:ec2::254',
  '100.100.100.200',
  '168.63.129.16',
])
const isPrivate = toRanges([
  '10.0.0.0/8',
  '100.64.0.0/10',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '224.0.0.0/3',
  'fc00::/7',
  'ff00::/8',
])

const matches = (target: Target) => (entry: Destination) =>
  (entry.port ?? target.port) === target.port &&
  (entry.host.startsWith('*.') ? target.host.endsWith(entry.host.slice(1)) : entry.host === target.host)

/** Whether its name may even be looked up. A lookup carries the name out, and a name can hold data. */
export const mayResolve = ({ named, ifPublic }: Rule, target: Target): boolean =>
  ifPublic === 'any' || [...named, ...ifPublic].some(matches(target))

/**
 * Gives what would have to be allowed for a connection to `target`, whose name resolved to `addresses`, or undefined
 * when it may be made. An exact name may lead to a private address, but only its own address opens this machine.
 */
export function findRefused(rule: Rule, target: Target, addresses: readonly string[]): string | undefined {
  const { host, port } = target
  const spell = (name: string, isExact: boolean) =>
    isExact || ![80, 443].includes(port) ? `${name}:${port}` : name
  if (!mayResolve(rule, target)) return spell(host, isLoopbackName(host))
  const isNamed = (name: string) =>
    rule.named.some((entry) => entry.host === name && (entry.port ?? port) === port)
  const isOwn = toRanges(rule.ownAddresses)
  for (const address of addresses) {
    const literal = isIPv6(address) ? new URL(`http://[${address}]`).hostname : address
    if (isNamed(literal) || (isLoopbackName(host) && isNamed(host))) continue
    if (isLocal(address) || isOwn(address)) return spell(isLoopbackName(host) ? host : literal, true)
    if (isPrivate(address) && !isNamed(host)) return spell(host, false)
  }
  return undefined
}
