import { spawn } from 'node:child_process'
import { PassThrough, Readable } from 'node:stream'
import type { Mirror } from '../../shared/git/mirror.ts'
import { gitEnv } from '../../shared/git/run-git.ts'

/** Answers with a git command's output, which may be far too large to hold. A failure breaks the response off. */
export function streamGit(mirror: Mirror, args: string[], type: string, input?: Uint8Array): Response {
  const git = spawn('git', ['--git-dir', mirror.path, ...args], {
    env: gitEnv({ GIT_PROTOCOL: 'version=2' }),
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  const body = new PassThrough().on('close', () => git.kill())
  git.on('error', (error) => body.destroy(error))
  git.on('close', (code) => (code === 0 ? body.end() : body.destroy(new Error(`git ${args[0]} failed`))))
  git.stdout.pipe(body, { end: false })
  git.stdin.on('error', () => {}).end(input)
  return new Response(Readable.toWeb(body), {
    headers: { 'content-type': type, 'cache-control': 'no-cache' },
  })
}
