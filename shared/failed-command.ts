import type { CommandResult } from './contracts/receipts.ts'
import { clip, tail } from './text.ts'

export function describeExit({ exitCode, timedOut }: Pick<CommandResult, 'exitCode' | 'timedOut'>): string {
  if (timedOut) return 'timed out'
  return exitCode === null ? 'was killed' : `exited with ${exitCode}`
}

export function describeFailedCommand({ command, output, ...ended }: CommandResult): string {
  const said = tail(output.trim(), 4000)
  return `\`${clip(command, 200)}\` ${describeExit(ended)}${said ? `:\n${said}` : ' and printed nothing.'}`
}
