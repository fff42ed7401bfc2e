import { findProfile, modelOf } from '../config/profiles.ts'
import { routesFor } from '../config/routes.ts'
import type { Config } from '../config/schema.ts'
import type { Task } from '../contracts/dispatch-request.ts'
import type { Decision } from '../contracts/receipts.ts'
import { clip } from '../text/text.ts'
import { takeId } from './task-graph.ts'

export const DEFAULT_BUDGET = 200_000
const OVERHEAD = 2000
/** What a part leaves free, for what the estimate misses. */
const MARGIN = 5000
export const BYTES_PER_TOKEN = 4

const tokensIn = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN)
const format = (tokens: number): string => tokens.toLocaleString('en-US')

/** In tokens. A command may use no model, so it has a budget only when its profile states one. A peer's is its own. */
export function budgetOf(
  config: Config,
  task: Pick<Task, 'profile' | 'lanes' | 'forPeers'> & { model?: string | null },
): number {
  if (task.forPeers) return Number.POSITIVE_INFINITY
  const profile = findProfile(config, task.profile)
  if (profile?.command && !profile.contextTokens) return Number.POSITIVE_INFINITY
  const windows = routesFor(config, modelOf(config, task), task.lanes).map(({ model }) => model.contextTokens)
  return Math.min(
    profile?.contextTokens ?? DEFAULT_BUDGET,
    windows.length > 0 ? Math.max(...windows) : Number.POSITIVE_INFINITY,
  )
}

export type Fit =
  | { kind: 'fits' }
  | { kind: 'split'; whole: Task; parts: Task[]; decision: Decision }
  | { kind: 'refused'; message: string }

/** Splits a task that is over its budget by its files, in their order. `bytesOf` gives the size of an entry of `files`. */
export function fitTask(
  task: Task,
  budget: number,
  bytesOf: (file: string) => number,
  taken: Set<string>,
  contextBytes = 0,
): Fit {
  const fixed = tokensIn(Buffer.byteLength(task.prompt) + contextBytes) + OVERHEAD
  const files = [...new Set(task.files)].map((name) => ({ name, tokens: tokensIn(bytesOf(name)) }))
  const estimate = files.reduce((sum, { tokens }) => sum + tokens, fixed)
  if (estimate <= budget) return { kind: 'fits' }

  const size = `about ${format(estimate)} tokens, over its budget of ${format(budget)}`
  const room = budget - MARGIN - fixed
  if (room <= 0)
    return {
      kind: 'refused',
      message: `is ${size}, and its prompt${contextBytes > 0 ? ' with the context' : ' alone'} is too large to split it by file`,
    }
  const tooLarge = files.find(({ tokens }) => tokens > room)
  if (tooLarge) {
    const advice = `name the lines that matter, as in "${clip(tooLarge.name.replace(/:[\d-]+$/, ''), 200)}:1-200"`
    return {
      kind: 'refused',
      message: `is ${size}, and one file of ${format(tooLarge.tokens)} fits no part; ${advice}`,
    }
  }

  const groups: { names: string[]; tokens: number }[] = []
  for (const { name, tokens } of files) {
    const last = groups.at(-1)
    if (last && last.tokens + tokens <= room)
      Object.assign(last, { names: [...last.names, name], tokens: last.tokens + tokens })
    else groups.push({ names: [name], tokens })
  }
  // The whole is validated once its parts are merged, since no part may pass alone.
  const parts = groups.map(({ names }, index): Task => {
    const which = `part ${index + 1} of ${groups.length}`
    return {
      ...task,
      id: takeId(`${task.id}/${index + 1}`, taken),
      title: `${task.title} (${which})`,
      files: names,
      validate: [],
      parent: task.id,
    }
  })
  return {
    kind: 'split',
    whole: { ...task, files: [], joins: { kind: 'part', taskIds: parts.map(({ id }) => id) } },
    parts,
    decision: {
      rule: 'context',
      reason: `It is ${size}, so it is split by file into ${parts.length} parts, whose work it merges.`,
    },
  }
}
