import type { Sources } from '../../db/leases/read-sources.ts'
import { harnessOf } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { PLANNER_ROLE } from '../../shared/planning/check-plan.ts'
import { BYTES_PER_TOKEN, budgetOf } from '../../shared/planning/context-budget.ts'
import { titleOf } from '../../shared/planning/plan.ts'
import { clip, condense, count, oneLine } from '../../shared/text/text.ts'

/** Of the budget, for the conversation, and as much again for other tasks' results. */
const SHARE = 0.1
const SUMMARY_LENGTH = 20_000
const LISTED = 100

const REBASE_UNDONE =
  'The rebase that was under way has been aborted, so the branch and the files are as they were before it.'

const BEGUN =
  'Work on this task has begun, and what was done is in the files. See in git how far it got, and go on from there.'

type Others = Sources['intake']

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

const lengthOf = ({ child }: Sources, config: Config): number =>
  SHARE * BYTES_PER_TOKEN * budgetOf(config, child)

const describeFeedback = ({ code, message }: Failure): string =>
  ['follow_up', 'guidance', 'checks_changed', 'review_findings'].includes(code)
    ? message
    : `The last attempt at this task was not accepted. Its files are still in place; fix the cause and finish.\n\n${message}`

function describeResults(tasks: Others, length: number): string[] {
  const texts = tasks.map(({ state, result, error }) =>
    state === 'completed'
      ? (result?.summary ?? '')
      : `It ${state === 'failed' ? 'failed' : 'was cancelled'}, and none of its work is here. ${error?.message ?? ''}`,
  )
  return condense(texts, length).map(
    (text, index) => `### ${clip(oneLine(tasks[index]?.title ?? ''), 200)}\n\n${text}`,
  )
}

const describeIntake = (intake: Others, length: number) =>
  section(
    'Results of other tasks, whose changes have been merged into your files',
    describeResults(intake, length),
  )

const describeUsual = (commands: readonly string[]): string =>
  commands.length > 0
    ? `Every task must pass the repository's usual commands:\n${commands.map((command) => `- ${command}`).join('\n')}`
    : 'The repository has no usual validation, so give each task the commands that prove it.'

/** In a tracker's export, the description often makes sense only under its title. */
const addsToPrompt = ({ title, prompt }: Task) => title !== titleOf(prompt) && !prompt.includes(title)

/** All that a harness or a peer is told: the packet, with the texts that it names. The prompt comes first, byte for byte. */
export function buildBrief(packet: Packet, sources: Sources, config: Config): string {
  const { task, child, snapshot, dependencies, intake } = sources
  const { feedback } = child
  const length = lengthOf(sources, config)
  const conversation = snapshot.messages.map(({ role, content }) => `${role}: ${content}`).join('\n\n')
  const [said = ''] = condense([conversation], length)
  const hasConversation = !child.forPeers && harnessOf(config, child.profile).hasConversation
  const { manifest } = sources.checkpoint ?? {}
  const isTakenOver =
    packet.context === 'fresh' && Boolean(manifest?.conversation) && manifest?.summary === null
  const isPart = child.parentId !== null && child.level === 0
  return [
    task.prompt,
    section('Its title', [(hasConversation || child.forPeers) && addsToPrompt(task) && task.title]),
    section('The goal that this task serves', [packet.goal?.objective ?? null]),
    section('Context', [snapshot.context]),
    section('The conversation that led to this task', [said]),
    section(
      'Work that this task builds on, already in the repository',
      describeResults(dependencies, length),
    ),
    describeIntake(intake, length),
    list(
      isPart ? 'Others are doing the rest of this task, so do it only for these files' : 'Start by reading',
      packet.task.files,
    ),
    list('Change only these paths', packet.scope.write),
    list('These commands must pass afterwards', packet.validation.validate),
    task.action === 'plan'
      ? section('Your part is to plan it', [PLANNER_ROLE, describeUsual(sources.dispatch.defaults.validate)])
      : section('Read-only', [
          packet.expectedOutput === 'report' && 'Change no file. Your last message is your report.',
        ]),
    section('Answers', hasConversation ? [] : sources.messages.map(({ content }) => content)),
    section('Feedback', [
      feedback && feedback.code !== 'follow_up' && describeFeedback(feedback),
      !feedback && isTakenOver && BEGUN,
      Boolean(sources.checkpoint?.manifest.wasRebasing) && REBASE_UNDONE,
    ]),
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** What a conversation that goes on has yet to be told. */
export function describeNews(sources: Sources, fresh: Others, config: Config): string | null {
  const { child, checkpoint, lease } = sources
  const feedback = checkpoint?.manifest.attemptId === lease.attemptId ? null : child.feedback
  const news = [
    feedback && describeFeedback(feedback),
    checkpoint?.manifest.wasRebasing && REBASE_UNDONE,
    describeIntake(fresh, lengthOf(sources, config)),
  ]
  return news.filter(Boolean).join('\n\n') || null
}

/** Stands in for a harness's last words when merging was all that a task needed. */
export function summarizeMerge({ task, intake }: Sources): string {
  const joined = intake.filter(({ kind }) => kind !== 'delegated')
  if (task.joins?.kind === 'part') return describeResults(joined, SUMMARY_LENGTH).join('\n\n')
  const missing = joined.filter(({ state }) => state !== 'completed').map(({ taskId }) => taskId)
  const merged = `Merged ${count(joined.length - missing.length, 'task')}.`
  const named = missing.slice(0, LISTED).join(', ') + (missing.length > LISTED ? ', …' : '')
  return missing.length > 0 ? `${merged} Left out, because they did not complete: ${named}` : merged
}
