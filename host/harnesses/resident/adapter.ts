import type { Env, Program } from '../../sandbox/sandbox.ts'
import type { HarnessContext } from '../contract/harness.ts'
import type { Dialogue } from './dialogue.ts'
import type { ToolCalls } from './tool-calls.ts'

export interface Message {
  id: string
  text: string
}

export interface TurnEnd {
  words: string
  error?: string | undefined
  /** It failed, and has since made room in its conversation to go on. */
  wasCompacted?: boolean
}

/** One run of a harness's program. */
export interface Session {
  /** Names the conversation to the next run. */
  id: string
  /** Works until the model ends its turn. */
  prompt(message: Message): Promise<TurnEnd>
  /** Adds to the turn that is running. What is not taken by its end is never taken. */
  steer(message: Message): void
  /** The id of the last message that it has shown, where its files lag behind that. */
  readonly lastShown?: string | undefined
}

export interface Stage extends HarnessContext {
  /** An empty folder for its settings and its state, but for the files of the conversation that goes on. */
  folder: string
  earlier: { id: string; files: Files } | undefined
  system: string
  /** What the model's commands are to have. */
  env: Env
  calls: ToolCalls
  signal: AbortSignal
  start(args: string[], env: Env, hear: (line: unknown) => void): Promise<Dialogue>
  /** A message is now in the conversation. */
  onTaken(id: string): void
}

/** The JSON values in each file, by its path in the harness's folder. */
export type Files = Record<string, unknown[]>

/** All that is particular to a harness that runs inside its lease's computer. */
export interface Adapter {
  /** The program itself, where PATH has only a launcher that would cost each lease a process. */
  findNative?(path: string): Program | undefined
  /** What the model sees before the names of the fleet's tools. */
  toolPrefix: string
  /** Shell patterns for the files that hold its conversation. */
  patterns: string[]
  /** The `type` of each line in those that is not to be stored. */
  droppedLines: string[]
  /** What its files hold once a message is in the conversation. */
  markOf(messageId: string): RegExp
  /** The key by which a request names the call that a result belongs to, and what its files hold once they have that result. */
  callKey: string
  markOfResult(callId: string): RegExp
  /** The ids of the calls that go on after their results, where only its model request shows that. */
  listOpenCalls?(request: Buffer | undefined): string[]
  open(stage: Stage): Promise<Session>
}
