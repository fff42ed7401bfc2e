import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { listLinkedTools } from './linked-tools.ts'

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/nix']

/** What a toolchain keeps beside its `bin`. In a home folder or a checkout, the rest may be credentials. */
const BESIDE_BIN = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'include',
  'conf',
  'pkg',
  'plugins',
  'installs',
  'tools',
  'versions',
  'version',
  'pyvenv.cfg',
  'go.env',
]

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`)

export interface View {
  /** Mounted read-only, each at its own path. None is inside another, unless something hidden lies between. */
  shown: string[]
  /** Lie inside something shown, and so must be covered. */
  covered: string[]
  links: { path: string; target: string }[]
}

/** The part of this machine that a sandbox shows: the system, the toolchains on PATH and `extra`, less `hidden`. */
export function planView(given: {
  path: readonly string[]
  extra: readonly string[]
  home: string
  hidden: readonly string[]
  /** Where the sandbox has folders of its own. */
  taken: readonly string[]
}): View {
  const real = (paths: readonly string[]) =>
    paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))
  const homes = real([given.home]).filter((home) => home !== '/')
  const secrets = real(given.hidden)
  const hidden = [...homes, ...secrets]

  const toolchainOf = (folder: string): string[] => {
    const [actual] = real([folder])
    if (
      !actual ||
      actual === '/' ||
      homes.includes(actual) ||
      secrets.some((secret) => isWithin(actual, secret))
    )
      return []
    if (!['bin', 'sbin', 'shims'].includes(basename(folder)) || dirname(folder) === '/') return [folder]
    const prefix = dirname(folder)
    const isPrivate =
      dirname(prefix) === '/' ||
      ['.git', '.env'].some((name) => existsSync(join(prefix, name))) ||
      hidden.some((path) => isWithin(dirname(actual), path) || isWithin(path, dirname(actual)))
    return isPrivate ? [folder, ...BESIDE_BIN.map((name) => join(prefix, name))] : [prefix]
  }
  const linked = listLinkedTools(given.path, (path) => SYSTEM.some((folder) => isWithin(path, folder)))
    .filter((tool) => !real([tool]).some((actual) => secrets.some((secret) => isWithin(actual, secret))))
    .flatMap((tool) => {
      // A link does not make all of its target's folder a toolchain: a script may lie beside anything.
      const installed = /^(.*\/node_modules\/(@[^/]+\/)?[^/]+|\/opt\/[^/]+)(?=\/)/.exec(tool)?.[0]
      const prefix = dirname(dirname(tool))
      if (installed && !['.git', '.env'].some((name) => existsSync(join(installed, name)))) return [installed]
      return basename(dirname(tool)) === 'bin' ? BESIDE_BIN.map((name) => join(prefix, name)) : [tool]
    })
  const toolchains = [...given.path.flatMap(toolchainOf), ...linked]

  const system = SYSTEM.filter((path) => existsSync(path))
  const links = system.filter((path) => lstatSync(path).isSymbolicLink())
  const wanted = [...system, ...real(['/etc/resolv.conf']), ...toolchains, ...given.extra].filter(
    (path) => existsSync(path) && !given.taken.some((folder) => isWithin(path, folder)),
  )
  const showsAlready = (outer: string, path: string) =>
    outer !== path &&
    isWithin(path, outer) &&
    !hidden.some((cover) => isWithin(cover, outer) && isWithin(path, cover))
  const shown = [...new Set(wanted)].filter(
    (path) => !links.includes(path) && !wanted.some((outer) => showsAlready(outer, path)),
  )
  const covered = shown.flatMap((path) => {
    const actual = realpathSync(path)
    return hidden
      .filter((secret) => isWithin(secret, actual))
      .map((secret) => join(path, secret.slice(actual.length)))
  })
  const outermost = covered.filter(
    (path) => !covered.some((outer) => outer !== path && isWithin(path, outer)),
  )
  return {
    shown,
    covered: [...new Set(outermost)],
    links: links.map((path) => ({ path, target: readlinkSync(path) })),
  }
}

/** Older bubblewraps make a mount point's missing parents 0700, which shuts out the user that harnesses run as. */
export const mount = (kind: '--bind' | '--ro-bind', from: string, to: string): string[] => [
  '--dir',
  dirname(to),
  kind,
  from,
  to,
]

export function viewArguments({ shown, covered, links }: View): string[] {
  const steps = [
    ...shown.map((path) => ({ path, args: mount('--ro-bind', path, path) })),
    ...covered.map((path) => ({
      path,
      args: statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
    })),
    ...links.map(({ path, target }) => ({ path, args: ['--symlink', target, path] })),
  ]
  return steps.sort((a, b) => a.path.length - b.path.length).flatMap(({ args }) => args)
}
