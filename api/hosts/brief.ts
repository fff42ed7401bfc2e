import type { Packet } from '../../db/leases/read-packet.ts'
import { FOLLOW_UP } from '../../shared/blockers.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { clip, oneLine } from '../../shared/text.ts'

const SUMMARY_LENGTH = 4000

const section = (title: string, parts: readonly (string | null | false)[], joint = '\n\n') => {
  const filled = parts.filter(Boolean)
  return filled.length > 0 && `## ${title}\n\n${filled.join(joint)}`
}
const list = (title: string, items: readonly string[]) =>
  section(
    title,
    items.map((item) => `- ${item}`),
    '\n',
  )

export const describeFeedback = ({ code, message }: Failure): string =>
  code === FOLLOW_UP
    ? message
    : `The last attempt at this task was not accepted. Its files are still in place; fix the cause and finish.\n\n${message}`

/** All that a harness is told. The task's own prompt comes first, byte for byte. */
export function buildBrief({ task, snapshot, dependencies, feedback }: Packet): string {
  const reports = dependencies.map(
    ({ title, result }) => `### ${oneLine(title)}\n\n${clip(result?.summary ?? '', SUMMARY_LENGTH)}`,
  )
  return [
    task.prompt,
    section('Context', [snapshot.context]),
    section(
      'The conversation that led to this task',
      snapshot.messages.map(({ role, content }) => `${role}: ${content}`),
    ),
    section('Work that this task builds on, already in the repository', reports),
    list('Start by reading', task.files),
    list('Change only these paths', task.writeScopes),
    list('These commands must pass afterwards', task.validate),
    section('Read-only', [!isWriting(task) && 'Change no file. Your last message is your report.']),
    section('Feedback', [feedback && feedback.code !== FOLLOW_UP && describeFeedback(feedback)]),
  ]
    .filter(Boolean)
    .join('\n\n')
}
