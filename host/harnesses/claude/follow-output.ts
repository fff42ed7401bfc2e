import { StringDecoder } from 'node:string_decoder'
import { runProgram } from '../../../shared/launch/run-program.ts'
import { pause } from '../../../shared/runtime/timing.ts'
import type { Computer } from '../../sandbox/sandbox.ts'

/** A quicker command costs no process. */
const AFTER_MS = 1000
const FOLLOW = `
  until file=$(ls -t "$1"/claude-*/*/*/tasks/*.output 2> /dev/null | head -n 1); [ -n "$file" ]; do sleep 1; done
  exec tail -c +1 -f "$file"`

/** Claude Code says nothing while a command runs, but keeps its output in a file. That is only for show, so it never throws. */
export async function followOutput(computer: Computer, onText: (text: string) => void, signal: AbortSignal) {
  await pause(AFTER_MS, signal)
  const decoder = new StringDecoder()
  const listeners = { onStdout: (chunk: Buffer) => onText(decoder.write(chunk)), onStderr() {} }
  const follow = async () =>
    runProgram(computer.launch(['/bin/sh', '-c', FOLLOW, 'sh', computer.paths.tmp], computer.env), {
      ...listeners,
      signal,
    })
  await follow().catch(() => {})
}
