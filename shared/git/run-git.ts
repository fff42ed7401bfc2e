import { execa } from 'execa'
import { OxfleetError } from '../errors.ts'
import { hideUrlCredentials, tail } from '../text.ts'

export const GIT_TIMEOUT_MS = 30 * 60_000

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
  /** An exit code that is an answer, not a failure. */
  allowedExitCode?: number
}

/** Runs git on a repository that no harness has touched. Throws `git_failed` with git's own words. */
export async function git(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<string> {
  const result = await execa('git', ['-C', cwd, ...args], {
    env: gitEnv(options.env),
    extendEnv: false,
    input: options.input ?? '',
    // With no terminal, ssh cannot stop to ask a question, and Ctrl-C does not cut a push short.
    detached: true,
    timeout: options.timeoutMs ?? GIT_TIMEOUT_MS,
    stripFinalNewline: false,
    reject: false,
  })
  if (!result.failed || result.exitCode === (options.allowedExitCode ?? 0)) return result.stdout
  const said = result.timedOut ? 'git did not finish in time' : result.stderr?.trim() || result.shortMessage
  throw new OxfleetError('git_failed', hideUrlCredentials(tail(said ?? 'git failed', 2000)), { status: 502 })
}

export const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  )
