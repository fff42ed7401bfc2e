import { parseData } from '../../shared/data-file.ts'

const TASK_FILE = /^\s*(\{|\[\s*\{)|(^|\n)(tasks:\s*(\n|\[|$)|[ -]*prompt: )/
const BULLET = /^(?:[-*•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/

/**
 * The part of a dispatch request that the text holds: a task file, or else one task for each item of a list or for
 * each line. The server checks it. It throws when a task file cannot be parsed.
 */
export function readTasks(typed: string): Record<string, unknown> {
  const text = (typed.trimStart().startsWith('```') && findPlan(typed)) || dedent(typed)
  if (TASK_FILE.test(text)) {
    const data = parseData(text)
    if (Array.isArray(data)) return { tasks: data }
    if (data && typeof data === 'object') return { ...data }
    throw new Error('A task file must hold a list of tasks, or an object with "tasks".')
  }
  const lines = text.split('\n')
  const first = lines.findIndex((line) => BULLET.test(line))
  if (first === -1) {
    return { tasks: lines.filter((line) => line.trim()).map((line) => ({ prompt: line.trim() })) }
  }

  // What stands at the margin before the list, or apart from it after its end, is for every task.
  const last = lines.findLastIndex((line) => BULLET.test(line))
  const closing = lines.findIndex(
    (line, n) => n > last && /^\p{L}/u.test(line) && lines[n - 1]?.trim() === '',
  )
  const end = closing === -1 ? lines.length : closing
  const prompts: string[] = []
  for (const line of lines.slice(first, end)) {
    prompts.push(BULLET.test(line) ? line.replace(BULLET, '') : `${prompts.pop()}\n${line}`)
  }
  const context = [...lines.slice(0, first), ...lines.slice(end)].join('\n').trim()
  return { ...(context && { context }), tasks: prompts.map((prompt) => ({ prompt: prompt.trim() })) }
}

/** Takes the list's own indentation off every line. */
function dedent(text: string): string {
  const [, margin = ''] = /^([ \t]*)(?:[-*•]|\d+[.)])\s/m.exec(text) ?? []
  return TASK_FILE.test(text) ? text : text.replace(new RegExp(`^${margin}`, 'gm'), '')
}

export const PLAN_REQUEST = `Draft a plan for this as tasks that coding agents can work in parallel, each alone and unattended. Give one YAML code block with a list "tasks". Each task has a short "id", a "title", a complete "prompt" as a block scalar and, only where it needs another's result, "dependsOn" with a list of ids.`

/** The last task file that a reply holds. */
export function findPlan(reply: string): string | undefined {
  const blocks = [...reply.matchAll(/^(`{3,})[^`\n]*\n([\s\S]*?)\n\1[ \t]*$/gm)]
  return blocks
    .map(([, , text = '']) => text)
    .findLast((text) => TASK_FILE.test(text) && /\bprompt"?:/.test(text))
}
