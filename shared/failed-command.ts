import type { CommandResult } from './contracts/receipts.ts'
import { clip, tail } from './text.ts'

export function describeFailedCommand({ command, exitCode, timedOut, output }: CommandResult): string {
  const ended = timedOut ? 'timed out' : exitCode === null ? 'was killed' : `exited with ${exitCode}`
  const said = tail(output.trim(), 4000)
  return `\`${clip(command, 200)}\` ${ended}${said ? `:\n${said}` : ' and printed nothing.'}`
}
