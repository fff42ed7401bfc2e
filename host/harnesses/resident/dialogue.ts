import { createInterface } from 'node:readline'
import { PassThrough } from 'node:stream'
import { parseJson } from '../../../shared/contracts/parse.ts'
import { tail } from '../../../shared/text/text.ts'
import type { Computer, Env } from '../../sandbox/sandbox.ts'

/** If the machine runs out of memory, the kernel should end a harness or its commands before it ends the host. */
const EXPENDABLE = '{ echo 500 > /proc/self/oom_score_adj; } 2> /dev/null; exec "$@"'

/** A program that is spoken to, and answers, in lines of JSON. */
export interface Dialogue {
  say(line: object): void
  /** Says how it ended. It rejects when the host is at fault. */
  ended: Promise<string>
}

export async function startDialogue(
  computer: Computer,
  argv: string[],
  env: Env,
  hear: (line: unknown) => void,
): Promise<Dialogue> {
  const stdout = new PassThrough()
  let said = ''
  createInterface(stdout).on('line', (line) => hear(parseJson(line)))
  const { ended, write } = await computer.house(['/bin/sh', '-c', EXPENDABLE, 'sh', ...argv], env, {
    onStdout: (chunk) => stdout.write(chunk),
    onStderr(chunk) {
      said = tail(said + chunk, 2000)
    },
  })
  return {
    say: (line) => write(`${JSON.stringify(line)}\n`),
    ended: ended.then((code) =>
      `${code === null ? 'it was killed' : `it exited with ${code}`}. ${said}`.trim(),
    ),
  }
}
