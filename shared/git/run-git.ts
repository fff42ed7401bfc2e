import { resolve } from 'node:path'
import { messageOf, OxfleetError } from '../errors/errors.ts'
import { captureProgram } from '../launch/run-program.ts'
import { hideUrlCredentials, tail } from '../text/text.ts'
import { withoutCredentials } from './url-credentials.ts'

export const GIT_TIMEOUT_MS = 30 * 60_000
const MAX_OUTPUT_BYTES = 100_000_000

/** Set by a hook or `git rebase --exec` that started us, these would aim every command at that repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX)$/

/** The operator's own environment, for their credential helpers and SSH agent, but never a prompt. */
export function gitEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name))),
    GIT_TERMINAL_PROMPT: '0',
    GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
    LC_ALL: 'C',
    ...extra,
  }
}

export interface GitOptions {
  env?: NodeJS.ProcessEnv
  input?: Uint8Array
  timeoutMs?: number
  signal?: AbortSignal
  /** An exit code that is an answer, not a failure. */
  allowedExitCode?: number
}

/** Runs git on a repository that no harness has touched. Throws `git_failed` with git's own words. */
export async function git(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<string> {
  const { env, input, signal, timeoutMs = GIT_TIMEOUT_MS, allowedExitCode = 0 } = options
  const failure = (message: string) => new OxfleetError('git_failed', hideUrlCredentials(message))
  const safe = withoutCredentials(args)
  // With no terminal, ssh cannot stop to ask a question, and Ctrl-C does not cut a push short.
  const { exitCode, timedOut, stdout, said } = await captureProgram(
    {
      argv: ['git', '-C', resolve(cwd), ...safe.args],
      env: gitEnv({ ...env, ...safe.env }),
      cwd: '/',
      input,
      leavesGroup: true,
    },
    {
      timeoutMs,
      signal,
      // Git then takes its lock files away.
      killSignal: 'SIGTERM',
      maxBytes: MAX_OUTPUT_BYTES,
      saidLength: 20_000,
    },
  ).catch((error) => Promise.reject(failure(`git could not be run: ${messageOf(error)}`)))
  if (!stdout) throw failure('git printed too much')
  if (exitCode === 0 || exitCode === allowedExitCode) return String(stdout)
  throw failure(
    timedOut ? 'git did not finish in time' : tail(hideUrlCredentials(said), 2000) || 'git failed',
  )
}
