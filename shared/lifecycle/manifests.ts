// The files in which a project names its dependencies.
import { z } from 'zod'
import { parseJson } from '../contracts/parse.ts'

export const LOCKFILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]*\.lockb?)$/
const UNREAD = /(^|\/)(composer\.json|Pipfile|environment\.ya?ml|pnpm-workspace\.yaml)$/

/** By the name of a manifest, what names each dependency in it. */
const DEPENDENCIES: [RegExp, (text: string) => string[]][] = [
  [
    /(^|\/)package\.json$/,
    (text) =>
      Object.values(packageFile.safeParse(parseJson(text)).data ?? {}).flatMap((group) =>
        Object.keys(group ?? {}),
      ),
  ],
  [
    /(^|\/)(requirements[^/]*|requirements\/[^/]*)\.(txt|in)$/,
    (text) => text.match(/^[a-z\d][\w.-]*/gim) ?? [],
  ],
  [/(^|\/)(pyproject\.toml|setup\.py|setup\.cfg|Cargo\.toml)$/, listRequired],
  [/(^|\/)go\.mod$/, (text) => text.match(/[\w.-]+\/\S+(?= v\d)/g) ?? []],
  [/(^|\/)Gemfile$/, (text) => text.match(/(?<=^\s*gem ["'])[^"']+/gm) ?? []],
]
const group = z.record(z.string(), z.unknown()).optional()
const packageFile = z.object({
  dependencies: group,
  devDependencies: group,
  optionalDependencies: group,
  peerDependencies: group,
})

/** From lists such as `dependencies = [...]`, and from tables such as `[dependencies]`. */
function listRequired(text: string): string[] {
  const lists = text.match(/(dependencies|_requires?)\s*=\s*\[.*?["',\s]\]/gs) ?? []
  const tables = text.split(/^(?=\[)/m).filter((table) => /^\[[^\]]*dependenc[^\]]*\]/.test(table))
  const quoted = [...lists, ...tables].flatMap(
    (part) => part.match(/(?<=["'])[a-z][\w.-]*(?=\s*[<>=!~;["'])/gi) ?? [],
  )
  return [...quoted, ...tables.flatMap((table) => table.match(/^[\w-]+(?=\s*=\s*["{])/gm) ?? [])]
}

export const namesDependencies = (path: string): boolean => DEPENDENCIES.some(([name]) => name.test(path))

export const listDependencies = (path: string, text: string): string[] =>
  DEPENDENCIES.find(([name]) => name.test(path))?.[1](text) ?? []

export const decidesInstall = (path: string): boolean =>
  namesDependencies(path) || LOCKFILE.test(path) || UNREAD.test(path)
