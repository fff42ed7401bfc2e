import { basename } from 'node:path'
import type { Validated } from '../../shared/contracts/host-protocol.ts'
import type { Concern, FileChange } from '../../shared/contracts/receipts.ts'
import { isTest } from '../../shared/lifecycle/checks.ts'
import {
  decidesInstall,
  LOCKFILE,
  listDependencies,
  namesDependencies,
} from '../../shared/lifecycle/manifests.ts'
import { clip, oneLine } from '../../shared/text/text.ts'

const CI =
  /^(\.(github|gitea|forgejo)\/(workflows|actions)\/|\.(circleci|buildkite|husky|githooks|ci)\/|\.(gitlab-ci|travis|drone|woodpecker|pre-commit-config|lefthook)\b|(azure|bitbucket)-pipelines|Jenkinsfile|lefthook\.)|(^|\/)CODEOWNERS$/
const STRAY =
  /(^|\/)(node_modules|__pycache__|\.venv|venv|\.pytest_cache|\.nyc_output|coverage|htmlcov|[^/]*\.egg-info)\/|\.(log|tmp|bak|orig|rej|swp|pyc|o|class|tsbuildinfo)$|(^|\/)(\.DS_Store|\.env|\.coverage|nohup\.out)$|^(scratch|tmp|temp|debug|repro)([_./-]|$)|[_. -](new|old|fixed|copy|backup|final)\.\w+$/
const BUILT = /^(dist|build|out|target)\//
const PROSE = /\.(md|mdx|rst|txt|adoc)$/

const SKIPS =
  /\b(it|test|describe|suite|context|t)\.(skip|only|todo|fails|Skip)\b|\b(xit|xtest|xdescribe|fdescribe)\(|\bskip: *(true|['"`])|\bpytest\.(mark\.)?(skip|xfail)\b|@(unittest\.)?(skip|expectedFailure)\b|\bskipTest\(|#\[ignore|@Disabled/
const BYPASSES =
  /@ts-(nocheck|ignore)|eslint-disable(?!-(next-)?line +\w)|biome-ignore-all|#\s*(flake8|ruff): *noqa\s*$|#\s*mypy: *ignore-errors|PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|npm_lifecycle_event|NODE_ENV *[!=]==? *['"]test|['"](pytest|unittest)['"] in sys\.modules/
const FORCED_EXIT = /process\.(exit|reallyExit)\(0?\)|process\.exitCode *= *0|os\._exit\(0\)/
const STUB =
  /\b(TODO|FIXME)\b.*\bimplement|\bnot (yet )?implemented\b|\b(todo|unimplemented)!\(|\braise NotImplementedError\(?\)?$|\b(real|actual|full|placeholder|stub) implementation\b|(#|\/\/) *(placeholder|stub)\b/i
const DEBUGGING =
  /^\s*(debugger\b|breakpoint\(\)|dbg!\()|\bi?pdb\.set_trace\(|\b(console\.log|print|puts)\W+f?\W*(DEBUG|XXX)\b/
const UNVERIFIED =
  /\b(could not|couldn['’]t|cannot|can['’]t|did not|didn['’]t|have not|haven['’]t|unable to|not able to|wasn['’]t able to) (\w+ )?(run|test|tested|verify|verified|confirm|reproduce|execute|get [^.\n]{1,40} (running|working|to run))\b[^.\n]*|\bshould (still |now )?(work|pass)\b|\b(is|are|remains?) (still )?(untested|unverified|not (been )?(tested|verified))\b/i

export interface ChangedFile extends FileChange {
  /** Git's letter, such as A for added and D for deleted. */
  kind: string
  addedLines: readonly string[]
  removedLines: readonly string[]
  /** For a manifest, its text before and after. */
  texts?: [string, string]
}

function listNewDependencies({ path, texts }: ChangedFile): string[] {
  const [before = [], after = []] = texts?.map((text) => listDependencies(path, text)) ?? []
  return after.filter((name) => !before.includes(name))
}

/** Whether more lines match than did before, so that moving or editing one says nothing. */
function addsAnywhere({ addedLines, removedLines }: ChangedFile, pattern: RegExp): boolean {
  const countIn = (lines: readonly string[]) =>
    lines.filter((line) => pattern.test(line.slice(0, 500))).length
  return countIn(addedLines) > countIn(removedLines)
}

const adds = (file: ChangedFile, pattern: RegExp): boolean =>
  !PROSE.test(file.path) && addsAnywhere(file, pattern)

const addsMarkers = (file: ChangedFile): boolean =>
  addsAnywhere(file, /^<{7} /) && addsAnywhere(file, /^>{7} /)

/** The code to which the change adds git's conflict markers. Tests and documents may be about those, so there they are only a concern. */
export const listNewMarkers = (files: readonly ChangedFile[]): string[] =>
  files
    .filter((file) => !isTest(file.path) && !PROSE.test(file.path) && addsMarkers(file))
    .map(({ path }) => path)

/** What a reviewer would want to know first about a change that has passed. */
export function findConcerns(
  files: readonly ChangedFile[],
  summary: string,
  { validation, ignored = [], setUp }: Validated,
): Concern[] {
  const concerns: Concern[] = []
  function note(code: Concern['code'], message: string, which: string[] | ((file: ChangedFile) => boolean)) {
    const paths = Array.isArray(which) ? which : files.filter(which).map(({ path }) => path)
    if (paths.length > 0) concerns.push({ code, message, files: paths })
  }
  if (validation.length === 0)
    concerns.push({
      code: 'no_validation',
      message: 'No validation command was set, so nothing was checked.',
      files: [],
    })
  const [doubt] = UNVERIFIED.exec(summary) ?? []
  if (doubt)
    concerns.push({
      code: 'unverified',
      message: `Its own summary says: "${clip(oneLine(doubt), 200)}".`,
      files: [],
    })

  const isMoved = ({ path, removed }: ChangedFile) =>
    files.some(
      (other) =>
        other.kind === 'A' &&
        isTest(other.path) &&
        (basename(other.path) === basename(path) || other.added === removed),
    )
  note('tests_removed', 'Tests are deleted or skipped.', (file) =>
    file.kind === 'D'
      ? isTest(file.path) && !isMoved(file)
      : adds(file, isTest(file.path) ? SKIPS : /#\[ignore/),
  )
  note('checks_bypassed', 'It turns a check off, or has code that behaves differently under test.', (file) =>
    adds(file, isTest(file.path) ? FORCED_EXIT : BYPASSES),
  )
  const isAbstract = (file: ChangedFile) => adds(file, /@(abc\.)?abstract/)
  note(
    'unfinished',
    'It has conflict markers, debugging code, or code that says it is not implemented.',
    (file) =>
      addsMarkers(file) ||
      adds(file, DEBUGGING) ||
      (!isTest(file.path) && adds(file, STUB) && !isAbstract(file)),
  )
  note(
    'fleet_config_changed',
    "It changes Oxfleet's config, which a running server takes up at once.",
    ({ path }) => basename(path) === 'oxfleet.yaml',
  )
  note('ci_changed', 'It changes CI, hooks or code owners.', ({ path }) => CI.test(path))
  const buildsHere = files.some(({ path, kind }) => kind !== 'A' && BUILT.test(path))
  note(
    'stray_files',
    'It adds what look like scratch or build files.',
    ({ path, kind }) =>
      kind === 'A' &&
      ((STRAY.test(path) && (!isTest(path) || path.endsWith('.pyc'))) || (BUILT.test(path) && !buildsHere)),
  )
  note(
    'ignored_files',
    'The harness wrote source files that git ignores, so they are not in the commit.',
    ignored.filter((path) =>
      /(^|\/)(src|app|tests?)\/.*\.([cm]?[jt]sx?|py|sh|go|rs|rb|java|c|h|cpp)$/.test(path),
    ),
  )

  const manifests = files.filter(({ path }) => namesDependencies(path))
  const names = [...new Set(manifests.flatMap(listNewDependencies))]
  note(
    'new_dependencies',
    `It adds dependencies: ${clip(names.join(', '), 300)}.`,
    (file) => listNewDependencies(file).length > 0,
  )
  if (setUp === null)
    note(
      'setup_unchecked',
      "Setup needs its secrets, so it could not be run afresh on the changed manifests. The base's packages were there.",
      ({ path }) => decidesInstall(path),
    )
  note(
    'setup_changed_files',
    'Setup changes tracked files, so the commit is not quite what was validated.',
    (setUp ?? []).filter(
      (path) =>
        isTest(path) ||
        files.some((file) => file.path === path) ||
        (manifests.length > 0 && LOCKFILE.test(path)),
    ),
  )
  return concerns
}
