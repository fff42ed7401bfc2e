import { z } from 'zod'
import { parse, parseJson } from '../../contracts/parse.ts'
import { count } from '../../text/text.ts'
import { parseData } from '../parse-data.ts'
import { isRecord } from '../tidy.ts'
import type { TaskReading } from './task-reading.ts'

/** A piece of work as a planning tool has it. */
interface Entry {
  id: string
  title: string | undefined
  /** The parts of its prompt. */
  parts: (string | false | undefined)[]
  state: 'open' | 'done' | 'put off'
  dependsOn: string[]
  priority?: string | number | undefined
}

const id = z.union([z.string(), z.number()]).transform(String)
const words = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || undefined)
const lines = z.union([z.array(z.string()), z.string().transform((line) => [line])]).nullish()

const under = (heading: string, text: string | undefined) => text && `${heading}:\n${text}`
const bullets = (items: readonly string[] | null | undefined) => items?.map((item) => `- ${item}`).join('\n')

function stateOf(status = ''): Entry['state'] {
  if (/^(done|completed|review|cancelled|closed|tombstone)$/.test(status)) return 'done'
  return /^(deferred|pinned)$/.test(status) ? 'put off' : 'open'
}

/** The JSON of Task Master, Ralph or Beads. Undefined for any other text. */
export function readPlanningTool(text: string): TaskReading | undefined {
  if (!/"(issue_type|passes|subtasks|testStrategy)"\s*:/.test(text) || /[{,]\s*"prompt"\s*:/.test(text))
    return undefined
  const lines = text.split('\n').flatMap((line) => (line.trim() ? [parseJson(line)] : []))
  const data =
    parseJson(text) ?? (isRecord(lines[0]) || someHave(lines, 'issue_type') ? lines : readEdited(text))
  return readBeads(data) ?? readRalph(data) ?? readTaskMaster(data)
}

/** JSON that a person has edited may have a comma too many. What is not JSON at all is another reader's. */
const readEdited = (text: string): unknown =>
  /^\s*(\{|\[\s*\{)/.test(text) ? parseData(text).data : undefined

const someHave = (items: unknown, ...keys: string[]): items is unknown[] =>
  Array.isArray(items) && items.some((item) => isRecord(item) && keys.some((key) => key in item))

function toReading(
  tool: string,
  entries: readonly Entry[],
  context?: string,
  more: string[] = [],
): TaskReading {
  const done = new Set(entries.flatMap(({ id, state }) => (state === 'done' ? id : [])))
  const putOff = new Set(entries.flatMap(({ id, state }) => (state === 'put off' ? id : [])))
  // A set's loop reaches what is added to it meanwhile.
  for (const id of putOff)
    for (const entry of entries) if (!done.has(entry.id) && entry.dependsOn.includes(id)) putOff.add(entry.id)
  const open = entries.filter(({ id }) => !done.has(id) && !putOff.has(id))
  const tasks = open.map(({ id, title, parts, dependsOn, priority }) => ({
    id,
    ...(title && { title }),
    prompt: [title, ...parts].filter(Boolean).join('\n\n'),
    dependsOn: [...new Set(dependsOn)].filter((other) => other !== id && !done.has(other)),
    ...(priority !== undefined && { priority }),
  }))
  const notes = [
    `Read as a list of ${tool}.`,
    done.size > 0 && `Left out ${count(done.size, 'task')} that ended.`,
    putOff.size > 0 && `Left out ${count(putOff.size, 'task')} put off, or waiting for one that is.`,
    ...more,
  ]
  return {
    data: { ...(context && { context }), tasks },
    placeOf: (field) => open[Number(/^tasks\[(\d+)\]/.exec(field)?.[1])]?.id,
    notes: notes.filter((note) => note !== false),
  }
}

const step = z.object({
  title: words,
  description: words,
  details: words,
  testStrategy: words,
  status: words,
})
const masterTask = step.extend({
  id,
  priority: words,
  dependencies: z.array(id).nullish(),
  subtasks: z.array(step).nullish(),
})

/** One list, or one under each tag. */
function readTaskMaster(data: unknown): TaskReading | undefined {
  if (!isRecord(data)) return undefined
  const tags = Object.entries('tasks' in data ? { master: data } : data).flatMap(([name, tag]) =>
    isRecord(tag) && someHave(tag.tasks, 'testStrategy', 'subtasks')
      ? { name, tasks: parse(z.object({ tasks: z.array(masterTask) }), tag, 'invalid_request').tasks }
      : [],
  )
  const busy = tags.filter(({ tasks }) => tasks.some(({ status }) => stateOf(status) === 'open'))
  const names = busy.map(({ name }) => name)
  if (busy.length > 1 && !names.includes('master'))
    throw new Error(
      `has open tasks under the tags ${names.join(', ')}; keep one of them in a copy of the file`,
    )
  const tag = busy.find(({ name }) => name === 'master') ?? busy[0] ?? tags[0]
  if (!tag) return undefined

  const describe = ({ title, description, details, testStrategy }: z.infer<typeof step>) =>
    [title, description, details, testStrategy].filter(Boolean).join('\n').replaceAll('\n', '\n  ')
  const entries = tag.tasks.map((task) => ({
    ...task,
    parts: [
      task.description,
      task.details,
      under(
        'Still to do',
        bullets(task.subtasks?.filter(({ status }) => stateOf(status) === 'open').map(describe)),
      ),
      under('How to test it', task.testStrategy),
    ],
    state: stateOf(task.status),
    // "2.1" is a step of task 2.
    dependsOn: (task.dependencies ?? []).map((other) => other.replace(/\.\d+$/, '')),
  }))
  const others = names.filter((name) => name !== tag.name)
  const notes = others.length > 0 ? [`Took the tag ${tag.name}, and not ${others.join(', ')}.`] : []
  return toReading('Task Master', entries, undefined, notes)
}

const story = z.object({
  ...{ id: id.optional(), title: words, description: words, notes: words },
  ...{
    acceptanceCriteria: lines,
    steps: lines,
    dependsOn: z.array(id).nullish(),
    dependencies: z.array(id).nullish(),
  },
  priority: z.number().optional().catch(undefined),
  passes: z.boolean().default(false),
})

/** Stories under a description, or a bare list of features. Its loop takes one at a time, so each builds on the last unless they say more. */
function readRalph(data: unknown): TaskReading | undefined {
  const file = isRecord(data) ? data : { userStories: data }
  const given = file.userStories ?? file.stories ?? file.features
  if (!someHave(given, 'passes')) return undefined
  const stories = parse(z.array(story), given, 'invalid_request')
    .map((one, n) => ({
      ...one,
      id: one.id ?? `story-${n + 1}`,
      needs: one.dependsOn ?? one.dependencies ?? [],
    }))
    .sort((a, b) => (a.priority ?? Number.MAX_VALUE) - (b.priority ?? Number.MAX_VALUE))
  const isChain = stories.every(({ needs }) => needs.length === 0)
  const entries = stories.map(
    ({ id, title, description, notes, acceptanceCriteria, steps, passes, needs }, n): Entry => ({
      ...{ id, title, state: passes ? 'done' : 'open' },
      parts: [description, under('It is done when', bullets(acceptanceCriteria ?? steps)), notes],
      dependsOn: isChain ? [stories.slice(0, n).findLast(({ passes }) => !passes)?.id ?? []].flat() : needs,
    }),
  )
  return toReading('Ralph', entries, words.safeParse(file.description).data)
}

/** An export has the first two keys, and `bd show` the others. */
const link = z
  .object({ depends_on_id: words, type: words, id: words, dependency_type: words })
  .transform((link) => ({ to: link.depends_on_id ?? link.id ?? '', type: link.type ?? link.dependency_type }))
const bead = z.object({
  ...{ id, title: words, description: words, design: words, acceptance_criteria: words, notes: words },
  ...{
    status: words,
    issue_type: words,
    priority: z.coerce.number().int().nullish(),
    dependencies: z.array(link).nullish(),
    dependency_count: z.int().default(0),
  },
})

const NO_WORK = /^(message|merge-request|molecule|agent|role|rig|convoy|event)$/

/** An epic stands for its children: they wait for what it waits for, and to wait for it is to wait for them. */
function readBeads(data: unknown): TaskReading | undefined {
  const records = [data].flat()
  if (!someHave(records, 'issue_type')) return undefined
  const issues = records.filter((one) => !isRecord(one) || (one._type ?? 'issue') === 'issue')
  if (issues.includes(undefined)) throw new Error('has a line that is not JSON, as a merge may leave')
  const beads = new Map(parse(z.array(bead), issues, 'invalid_request').map((one) => [one.id, one]))
  if ([...beads.values()].some((one) => one.dependency_count > 0 && !one.dependencies))
    throw new Error('only counts its dependencies, and does not name them; use the output of "bd export"')
  const linked = (id: string, wanted: string) =>
    (beads.get(id)?.dependencies ?? []).flatMap(({ to, type }) =>
      type === wanted && beads.has(to) ? to : [],
    )
  const epicsOf = (id: string) => {
    const line = new Set([id])
    for (const one of line)
      for (const parent of linked(one, 'parent-child'))
        if (beads.get(parent)?.issue_type === 'epic') line.add(parent)
    return [...line].slice(1)
  }
  const members = new Map<string, string[]>()
  for (const id of beads.keys())
    for (const epic of epicsOf(id)) members.set(epic, [...(members.get(epic) ?? []), id])

  const entries = [...beads.values()]
    .filter(({ id, issue_type: type = '' }) => !members.has(id) && !NO_WORK.test(type))
    .map((one) => ({
      ...one,
      parts: [
        one.description,
        under('Design', one.design),
        under('It is done when', one.acceptance_criteria),
        one.notes,
      ],
      state:
        [one.id, ...epicsOf(one.id)]
          .map((id) => stateOf(beads.get(id)?.status))
          .find((state) => state !== 'open') ?? ('open' as const),
      priority: 2 - (one.priority ?? 2),
      dependsOn: [one.id, ...epicsOf(one.id)]
        .flatMap((id) => linked(id, 'blocks'))
        .flatMap((id) => members.get(id) ?? id)
        .filter((id) => !members.has(id) && !NO_WORK.test(beads.get(id)?.issue_type ?? '')),
    }))
  const absent = [...beads.values()].flatMap(({ dependencies }) =>
    (dependencies ?? []).filter(({ to, type }) => type === 'blocks' && !beads.has(to)),
  )
  return toReading('Beads', entries, undefined, [
    ...(members.size > 0 ? [`Took the children of ${count(members.size, 'epic')} in its place.`] : []),
    ...(absent.length > 0 ? [`Took ${count(absent.length, 'blocker')} that the file lacks as closed.`] : []),
  ])
}
