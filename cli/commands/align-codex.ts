import { randomUUID } from 'node:crypto'
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { parse as parseToml, patch } from '@decimalturn/toml-patch'
import { z } from 'zod'
import type { Goal } from '../../shared/contracts/goals.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { count } from '../../shared/text/text.ts'
import { show } from '../output/terminal.ts'

const KEY = 'max_concurrent_threads_per_session'
const OLD_KEY = 'max_threads'
/** What Codex allowed with neither key when it was last measured. A lower figure might take threads away. */
const LAST_DEFAULT = 6

const limit = z.int().min(0).optional()
const settings = z.looseObject({ agents: z.looseObject({ [KEY]: limit, [OLD_KEY]: limit }).optional() })

/** Compares Codex's limit on sub-agents, which leaves out its main thread, with what a goal may run at once. */
export function alignCodex(
  { policy: { maxChildren } }: Goal,
  flags: { apply?: unknown; json?: boolean },
): number {
  if (maxChildren === null)
    throw new OxfleetError(
      'bad_usage',
      'The goal has no maxChildren to go by. Give it one with --set maxChildren=N --apply.',
    )
  const path = resolve(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml')
  const { text, agents } = read(path)
  const before = agents[KEY] ?? agents[OLD_KEY] ?? null
  const shortfall = before === null ? null : Math.max(0, maxChildren - before)
  const wanted = Math.max(maxChildren, before ?? LAST_DEFAULT, agents[OLD_KEY] ?? 0)
  const applies = Boolean(flags.apply) && shortfall !== 0
  if (applies) store(path, raise(text, wanted))
  const now = applies ? read(path).agents[KEY] : before
  if (applies && now !== wanted)
    throw new OxfleetError('unwritable_file', `${path} was changed by something else meanwhile. Try again.`)

  const standing =
    before === null
      ? `${path} sets no limit on sub-agents, and your Codex's default is unknown. The goal's maxChildren is ${maxChildren}.`
      : `${path} allows ${count(before, 'sub-agent')} beside the main thread, which is ${shortfall ? `${shortfall} short of` : 'enough for'} the goal's maxChildren of ${maxChildren}.`
  const outcome = applies
    ? `[agents] ${KEY} is now ${wanted}. Codex threads that are running keep their old limit.`
    : `Nothing was written.${shortfall === 0 ? '' : ` To set [agents] ${KEY} to ${wanted}, add: --apply`}`
  return show(
    flags,
    { path, maxChildren, before, shortfall, limit: now, isWritten: applies },
    `${standing}\n${outcome}`,
  )
}

function read(path: string) {
  try {
    const text = existsSync(path) ? readFileSync(path, 'utf8') : ''
    return { text, agents: parse(settings, parseToml(text), 'invalid_config').agents ?? {} }
  } catch (error) {
    // The parser quotes the line, which may hold a key.
    const why = messageOf(error).replace(/\n.*\n *\^+\n?/, ' ')
    throw new OxfleetError('invalid_config', `${path} cannot be read: ${why}`)
  }
}

/** The old key gets its value first and its name second, and so keeps its place and its comments. */
function raise(text: string, wanted: number): string {
  const { agents = {}, ...others } = parseToml(text)
  const key = KEY in agents || !(OLD_KEY in agents) ? KEY : OLD_KEY
  const valued = { ...agents, [key]: wanted }
  const renamed = Object.entries(valued).flatMap(([name, value]) =>
    name === key ? [[KEY, value]] : name === OLD_KEY ? [] : [[name, value]],
  )
  const whole = (table: object) => ({ ...parseToml(text), agents: table })
  const raised = patch(patch(text || '\n', whole(valued)), whole(Object.fromEntries(renamed)))
  const { agents: _, ...kept } = parseToml(raised)
  if (isDeepStrictEqual(kept, others)) return raised
  throw new OxfleetError(
    'unwritable_file',
    `The file cannot be changed safely. Set [agents] ${KEY} = ${wanted} by hand.`,
  )
}

/** It may be a link into the user's dotfiles, and may hold keys. */
function store(link: string, text: string): void {
  const isLink = lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()
  const path = existsSync(link)
    ? realpathSync(link)
    : isLink
      ? resolve(dirname(link), readlinkSync(link))
      : link
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0o600
  if (!(mode & 0o200))
    throw new OxfleetError('unwritable_file', `${path} is read-only, so it was left as it is.`)
  const draft = `${path}.${randomUUID()}`
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(draft, text, { mode, flush: true })
    renameSync(draft, path)
  } catch (error) {
    if (existsSync(draft)) rmSync(draft)
    throw new OxfleetError('unwritable_file', `${path} cannot be written: ${messageOf(error)}`)
  }
}
