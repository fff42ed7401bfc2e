import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { parseJson } from '../contracts/parse.ts'

const TEST =
  /(^|\/)(tests?|Tests|e2e|cypress|__(tests|snapshots|mocks|fixtures)__|testdata)\/|^(?!(src|lib|app)\/)(.*\/)?(specs?|fixtures)\/|[._](e2e-)?(tests?|specs?|cy|e2e|test-d)\.(?!json|ya?ml)\w+$|(^|\/)(test[_-][^/]*|tests?\.\w+)$|\.(snap|feature|t)$|Tests?\.(java|kt|cs|swift|php)$/

/** What test runners, linters and type checkers read by themselves, wherever it is. */
const SETTINGS =
  /^((jest|vitest|vite|playwright|cypress|ava|eslint|karma)\.(conf|config|setup|workspace)\..*|\.(mocharc|nycrc|c8rc|taprc|eslintrc|eslintignore|prettierrc|prettierignore|flake8|coveragerc|pylintrc|npmrc|rspec|golangci).*|[tj]sconfig.*\.json|biome\.jsonc?|\.?(pytest|tox|mypy)\.ini|\.?(ruff|pytest)\.toml|pyrightconfig\.json|(conftest|noxfile|sitecustomize|pytest|unittest)\.py|(GNUm|M|m)akefile|justfile|Taskfile\.ya?ml|phpunit\.xml.*)$/
const CHECKING_SCRIPT = /^(?!(src|lib|app)\/)(.*\/)?[^/]*(test|check|lint|verify|validat)[^/]*\.(sh|bash)$/
const INTERPRETER = /^(node|tsx|deno|bun|python[\d.]*|ruby|perl|php|sh|bash|source|\.)$/

/** Manifests hold the checks' settings beside the dependencies, which the change may well need. */
const PACKAGE_KEYS = [
  'scripts',
  'jest',
  'mocha',
  'ava',
  'tap',
  'c8',
  'nyc',
  'eslintConfig',
  'prettier',
  'lint-staged',
]
const TOOL_SECTION = /^\[(tool[.:])?(pytest|ruff|mypy|coverage|pyright|flake8|pylint|tox|poe)\b/

const jsonObject = z.record(z.string(), z.unknown())

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

export const isTest = (path: string): boolean => TEST.test(path)
export const isMixedManifest = (path: string): boolean =>
  ['package.json', 'pyproject.toml', 'setup.cfg'].includes(nameOf(path))

const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|bun|run-[sp]|turbo|concurrently)\b/

/** The validation commands, with the package's scripts and the Makefile's rules that they reach, and no others. */
export function followCommands(
  validate: readonly string[],
  scripts: Record<string, string>,
  makefile: string,
): string {
  const rules = [...makefile.matchAll(/^(\w[\w./-]*) *:(?!=)(.*)((?:\n\t.*)*)/gm)]
  const reached = new Set(validate)
  for (const command of reached) {
    const words = command.split(/[\s"';&|()]+/)
    const isNamed = (name: string) =>
      words.some((word) => word === name || (word.endsWith(':*') && name.startsWith(word.slice(0, -1))))
    for (const [name, script] of RUNS_SCRIPTS.test(command) ? Object.entries(scripts) : [])
      if (isNamed(name) || isNamed(name.replace(/^(pre|post)/, ''))) reached.add(script)
    if (!/\bmake\b/i.test(command)) continue
    const named = rules.filter(([, target = '']) => isNamed(target))
    for (const [, , needs = '', recipe = ''] of named.length > 0 ? named : rules.slice(0, 1))
      reached.add(needs.trim() ? `${recipe}\nmake ${needs}` : recipe)
  }
  return [...reached].join('\n')
}

/** The files that shell commands run as programs. One in a folder of sources is taken for the thing that is tested. */
function listPrograms(commands: string): string[] {
  return commands
    .split(/[\n;&|()"`]+/)
    .flatMap((command) => {
      const [first = '', next = ''] = command
        .trim()
        .split(/\s+/)
        .filter((word) => !/^-|=/.test(word))
      return (INTERPRETER.test(nameOf(first)) ? next : first).replace(/^@?(\.\/)?|'/g, '')
    })
    .filter((path) => !/^(src|lib|app)\//.test(path))
}

/**
 * What has to be undone to validate a change with its base's checks: the files to restore, and the added ones to remove.
 * `entries` are the package's own programs, which are what is tested even where a command runs them.
 */
export function listChangedChecks(
  changes: readonly { path: string; isAdded: boolean }[],
  commands: string,
  baseFolders: ReadonlySet<string>,
  entries: readonly string[],
) {
  const programs = new Set(
    listPrograms(commands).filter((path) => !entries.includes(path) && !entries.includes(`./${path}`)),
  )
  const words = commands.split(/[\s"']+/).map((word) => word.replace(/^\.\/|\/$|::.*/g, ''))
  const isNew = (folder: string) => folder !== '' && !baseFolders.has(folder)
  const isNamed = (path: string) =>
    words.some((word) => word === path || (isNew(word) && path.startsWith(`${word}/`)))
  const pathsOf = (isAdded: boolean) =>
    changes.filter((change) => change.isAdded === isAdded).map(({ path }) => path)
  const restore = pathsOf(false).filter(
    (path) =>
      !isMixedManifest(path) &&
      (isTest(path) || SETTINGS.test(nameOf(path)) || CHECKING_SCRIPT.test(path) || programs.has(path)),
  )
  // The settings of a new package or a new folder of tests cannot have bound anything before.
  const addedSettings = pathsOf(true).filter(
    (path) => SETTINGS.test(nameOf(path)) && !isNew(path.slice(0, Math.max(0, path.lastIndexOf('/')))),
  )
  // A new test may need the new version of a helper or a setting, so it is left out with them.
  const addedTests = pathsOf(true).filter((path) => isTest(path) && !isNamed(path))
  return { restore, addedSettings, addedTests }
}

/** A manifest as the change has it, but with the base's settings for checks. Undefined when those are the same. */
export function withBaseChecks(path: string, base: string, changed: string): string | undefined {
  if (nameOf(path) !== 'package.json') {
    const [before = [], after = []] = [base, changed].map((text) => text.split(/^(?=\[)/m))
    const tools = (sections: string[]) =>
      sections.filter((section) => TOOL_SECTION.test(section)).map((section) => section.trim())
    if (isDeepStrictEqual(tools(before), tools(after))) return undefined
    return [...after.filter((section) => !TOOL_SECTION.test(section)), ...tools(before), ''].join('\n')
  }
  const [before = {}, after = {}] = [base, changed].map((text) => jsonObject.safeParse(parseJson(text)).data)
  if (PACKAGE_KEYS.every((key) => isDeepStrictEqual(before[key], after[key]))) return undefined
  return JSON.stringify(
    { ...after, ...Object.fromEntries(PACKAGE_KEYS.map((key) => [key, before[key]])) },
    null,
    2,
  )
}
