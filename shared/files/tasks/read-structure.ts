import { parseJson } from '../../contracts/parse.ts'
import { messageOf } from '../../errors/errors.ts'
import { parseData, WORDS } from '../parse-data.ts'
import { bare, spellingsOf } from '../spelling.ts'
import { isRecord } from '../tidy.ts'
import { placeAmong, type TaskReading } from './task-reading.ts'

const WORD_SPELLINGS = WORDS.flatMap(spellingsOf)
const OPENS_AS_JSON = /^\s*(\{|\[\s*\{)/
const HAS_OUR_KEY =
  /^(["']?(tasks|backlog)["']?:[ \t]*($|[[{&#])|[ -]*(- \{ ?)?["']?prompt["']?: | *- (\{ ?)?(id|title): )/m

/** For text with no file name. */
export const looksStructured = (text: string): boolean => OPENS_AS_JSON.test(text) || HAS_OUR_KEY.test(text)

/** JSON, JSON Lines or YAML: a request, its list of tasks, or one task. */
export function readStructure(text: string): TaskReading {
  if (isJsonLines(text)) return readJsonLines(text)
  const { data, placeOf } = parseData(text, (key) => WORD_SPELLINGS.includes(bare(key)))
  if (!Array.isArray(data) && !isRecord(data))
    throw new Error('must hold a list of tasks, or an object with "tasks"')
  const has = (field: string) => Object.keys(data).some((key) => spellingsOf(field).includes(bare(key)))
  const isOneTask = has('prompt') && !has('tasks') && !has('backlog')
  return { data: Array.isArray(data) || isOneTask ? { tasks: data } : data, placeOf, notes: [] }
}

function isJsonLines(text: string): boolean {
  const [first = '', second = ''] = text.trim().split(/\s*\n\s*/, 2)
  return second.startsWith('{') && isRecord(parseJson(first))
}

function readJsonLines(text: string): TaskReading {
  const lines = text.split('\n').flatMap((line, n) => (line.trim() ? { line, place: `line ${n + 1}` } : []))
  const tasks = lines.map(({ line, place }): unknown => {
    try {
      return JSON.parse(line)
    } catch (error) {
      throw new Error(`${place}: is not JSON: ${messageOf(error)}`)
    }
  })
  return { data: { tasks }, placeOf: placeAmong(lines.map(({ place }) => place)), notes: [] }
}
