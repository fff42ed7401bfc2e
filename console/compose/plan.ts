import { looksStructured } from '../../shared/files/tasks/read-structure.ts'

/** The last task file that a reply holds. */
export function findPlan(reply: string): string | undefined {
  const blocks = [...reply.matchAll(/^(`{3,})[^`\n]*\n([\s\S]*?)\n\1[ \t]*$/gm)]
  return blocks
    .map(([, , text = '']) => text)
    .findLast((text) => looksStructured(text) && /\bprompt"?:/.test(text))
}
