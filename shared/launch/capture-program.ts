import { tail } from '../text.ts'
import type { Start } from './messages.ts'
import { type RunOptions, runProgram } from './run-program.ts'

interface Options extends Omit<RunOptions, 'onStdout' | 'onStderr'> {
  maxBytes?: number
  /** How much of the end of its stderr is kept. */
  saidLength?: number
}

/** Runs a program and keeps what it prints. `stdout` is undefined when that is more than `maxBytes`. */
export async function captureProgram(start: Start, options: Options = {}) {
  const { maxBytes = 0, saidLength = 4000 } = options
  const chunks: Buffer[] = []
  let [bytes, said] = [0, '']
  const ended = await runProgram(start, {
    ...options,
    onStdout(chunk) {
      bytes += chunk.length
      if (bytes <= maxBytes) chunks.push(chunk)
    },
    onStderr(chunk) {
      said = tail(said + chunk, saidLength)
    },
  })
  return { ...ended, stdout: bytes <= maxBytes ? Buffer.concat(chunks) : undefined, said: said.trim() }
}
