import type { CommandResult } from '../contracts/receipts.ts'
import { clip, excerpt } from '../text/text.ts'

export const describeConflicts = (paths: readonly string[]): string =>
  `Merging left conflicts in these files, and git's markers were committed with them. Resolve each, keeping what both sides meant:\n${paths.map((path) => `- ${path}`).join('\n')}`

export function describeExit({ exitCode, timedOut }: Pick<CommandResult, 'exitCode' | 'timedOut'>): string {
  if (timedOut) return 'timed out'
  return exitCode === null ? 'was killed' : `exited with ${exitCode}`
}

export function describeFailedCommand({ command, output, ...ended }: CommandResult): string {
  const said = excerpt(output.trim(), 5000)
  return `\`${clip(command, 200)}\` ${describeExit(ended)}${said ? `:\n${said}` : ' and printed nothing.'}`
}
