import { posix } from 'node:path'
import type { Extras } from '../../shared/contracts/host-protocol.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { isGitUrl } from '../../shared/git/resolve-base.ts'
import { hideUrlCredentials, oneLine } from '../../shared/text/text.ts'

const MAX_DEPTH = 5

interface Parent {
  url: string
  commit: string
  /** The commit whose `.gitmodules` is believed. A harness must not choose what the forge's token fetches. */
  declaredAt: string
}

async function listDeclared(mirror: Mirror, commit: string) {
  if (!(await mirror.git(['ls-tree', commit, '.gitmodules']))) return []
  const listed = await mirror
    .git(['config', '-z', '--list', '--blob', `${commit}:.gitmodules`])
    .catch(() => '')
  const modules = new Map<string, Record<string, string>>()
  for (const entry of listed.split('\0')) {
    const [, name = '', key = '', value = ''] = /^submodule\.(.+)\.(\w+)\n(.*)$/.exec(entry) ?? []
    modules.set(name, { ...modules.get(name), [key]: value })
  }
  return [...modules.values()].flatMap(({ path, url, update }) =>
    path && url && update !== 'none' ? { path, url } : [],
  )
}

function resolveUrl(parent: string, url: string): string {
  if (!/^\.\.?\//.test(url)) return url
  const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/s.exec(parent) ?? []
  return origin + posix.join(path, url)
}

const isLocal = (url: string): boolean => !isGitUrl(url) || url.startsWith('file:')

/** Brings the submodules' commits into their parent's mirror, from which hosts fetch. Parents come before what is in them. */
export async function fetchSubmodules(
  mirror: Mirror,
  parent: Parent,
  addressOf: (url: string) => string,
  depth = 1,
): Promise<Pick<Extras, 'submodules' | 'problems'>> {
  const found: Pick<Extras, 'submodules' | 'problems'> = { submodules: [], problems: [] }
  for (const declared of depth > MAX_DEPTH ? [] : await listDeclared(mirror, parent.declaredAt)) {
    const entry = await mirror
      .git(['--literal-pathspecs', 'ls-tree', '-z', parent.commit, '--', declared.path])
      .catch(() => '')
    const [, commit, path] = /^160000 commit (\w+)\t([^\0\n]+)\0$/.exec(entry) ?? []
    if (!commit || !path) continue
    const url = addressOf(resolveUrl(parent.url, declared.url))
    try {
      if (isLocal(url) && !isLocal(parent.url))
        throw new Error('a remote repository may not name a path of this machine')
      await mirror.fetch(url, commit)
    } catch (error) {
      const problem = `The submodule ${path} could not be fetched from ${url}: ${oneLine(messageOf(error))}`
      found.problems.push(hideUrlCredentials(problem))
      continue
    }
    const inner = await fetchSubmodules(mirror, { url, commit, declaredAt: commit }, addressOf, depth + 1)
    found.submodules.push(
      { path, commit },
      ...inner.submodules.map((one) => ({ ...one, path: `${path}/${one.path}` })),
    )
    found.problems.push(...inner.problems)
  }
  return found
}
