import type { Message } from '../contracts/chat.ts'

type Turn = Pick<Message, 'role' | 'state' | 'content'>

/** A conversation's turns, with one reply to each message: the last that was completed, or else the last that said anything. */
export function dropReplacedReplies<One extends Turn>(turns: readonly One[]): One[] {
  const kept: One[] = []
  for (const turn of turns.filter(({ role, content }) => role !== 'fleet' && (role === 'user' || content))) {
    const last = kept.at(-1)
    if (turn.role !== 'assistant' || last?.role !== 'assistant') kept.push(turn)
    else if (turn.state === 'completed' || last.state !== 'completed') kept.splice(-1, 1, turn)
  }
  return kept
}
