import { looksStructured } from '../../shared/files/tasks/read-structure.ts'

export const PLAN_REQUEST = `Draft a plan for this as tasks that coding agents can work in parallel, each alone and unattended. Give one YAML code block with a list "tasks". Each task has a short "id", a "title", a complete "prompt" as a block scalar and, only where it needs another's result, "dependsOn" with a list of ids.`

/** The last task file that a reply holds. */
export function findPlan(reply: string): string | undefined {
  const blocks = [...reply.matchAll(/^(`{3,})[^`\n]*\n([\s\S]*?)\n\1[ \t]*$/gm)]
  return blocks
    .map(([, , text = '']) => text)
    .findLast((text) => looksStructured(text) && /\bprompt"?:/.test(text))
}

/** A plan may be pasted with its fence. */
export const withoutFence = (typed: string): string =>
  (typed.trimStart().startsWith('```') && findPlan(typed)) || typed
