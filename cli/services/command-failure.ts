import { ExecaError } from 'execa'
import { messageOf } from '../../shared/errors/errors.ts'

export function wasInterrupted(error: unknown): boolean {
  return error instanceof ExecaError && error.signal === 'SIGINT'
}

/** What a failed command last said, which is more use to a reader than its arguments. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof ExecaError)) return messageOf(error)
  return lastLines(String(error.stderr ?? ''), 4) || error.shortMessage
}

export function lastLines(text: string, count: number): string {
  return text
    .split('\n')
    .filter((line) => line.trim())
    .slice(-count)
    .join('\n')
}
