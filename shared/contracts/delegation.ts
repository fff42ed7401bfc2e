import { z } from 'zod'
import { action, taskRequest } from './dispatch-request.ts'
import { filledText, strictObject } from './parse.ts'

const MAX_TASKS_PER_CALL = 20

const { id, title, dependsOn, files, writeScopes, validate, profile } = taskRequest.shape

/** The descriptions are for the model that calls the tool. */
export const subTask = strictObject({
  prompt: filledText(100_000).describe('All that it needs to know. It does not see your conversation.'),
  title,
  id: id.describe('Needed only for dependsOn.'),
  dependsOn: dependsOn.describe('Ids of tasks in this same call that must be done first.'),
  action: action
    .exclude(['plan'])
    .default('implement')
    .describe('explore and review change nothing, and give a report.'),
  files: files.describe('Paths to read first, such as src/a.ts:10-80.'),
  writeScopes: writeScopes.describe(
    'Paths or globs that it may change, within your own. By default, yours. Tasks whose scopes overlap take turns.',
  ),
  validate: validate.describe('Shell commands that must pass afterwards.'),
  profile,
})
export type SubTask = z.infer<typeof subTask>

export const delegation = strictObject({ tasks: z.array(subTask).min(1).max(MAX_TASKS_PER_CALL) })

/** On the answer to a call that has delegated or asked. The host then ends the lease at the harness's next step. */
export const DELEGATED_HEADER = 'x-oxfleet-delegated'

export const asking = strictObject({
  question: filledText(10_000).describe('It must make sense by itself. Give the choices, if there are some.'),
})

export interface Question {
  id: string
  text: string
}

export const alreadyDone = strictObject({
  evidence: filledText(10_000).describe(
    'What shows it: the code, the commit, or a command and what it printed.',
  ),
  files: z
    .array(filledText(1000))
    .min(1)
    .max(20)
    .describe('The files that show it, from the top of the repository.'),
})
export type AlreadyDone = z.infer<typeof alreadyDone>

const reviewFinding = strictObject({
  file: filledText(1000).describe('From the top of the repository.'),
  line: z.int().min(1),
  message: filledText(4000).describe('What is wrong, and how you know.'),
})
export type ReviewFinding = z.infer<typeof reviewFinding>

const reviewAnswer = strictObject({
  verdict: z.enum(['approve', 'request_changes']),
  findings: z.array(reviewFinding).max(20).default([]).describe('Only what must change. None with approve.'),
}).refine(
  ({ verdict, findings }) => (verdict === 'approve') === (findings.length === 0),
  'approve takes no findings, and request_changes needs at least one',
)

const plannedTask = strictObject({
  id: filledText(60).describe('Short, such as parse-strings.'),
  title: filledText(200).describe("It becomes its commit's subject."),
  prompt: filledText(10_000).describe(
    'All that its agent needs to know, who sees nothing of your conversation.',
  ),
  files: files.describe('Paths to read first, such as src/a.ts:10-80.'),
  writeScopes: writeScopes
    .unwrap()
    .min(1)
    .describe('Every path or glob that it may change, its tests included.'),
  dependsOn: dependsOn.describe('Ids of the tasks whose code it needs.'),
  validate: validate.describe("Commands that prove this task, beyond the repository's usual ones."),
  domain: taskRequest.shape.domain.describe("Only where a goal's policy asks for one."),
})

export const draftedPlan = strictObject({
  context: filledText(10_000).describe(
    'What every task is told: the objective, and the names and interfaces that they share.',
  ),
  tasks: z.array(plannedTask).min(1).max(50),
})
export type DraftedPlan = z.infer<typeof draftedPlan>

/** What the fleet's MCP server offers to a lease. */
export const HARNESS_TOOLS = {
  delegate: {
    description:
      'Hands sub-tasks to other agents, who work on them at the same time, each on a copy of your files as they are now. ' +
      'You are paused until all have ended. Their changes are then merged into your files, and you are told their results. ' +
      'Use it for large pieces that are independent of each other, and give them all in one call.',
    input: delegation,
  },
  ask: {
    description:
      'Asks a person, when the task is unclear and a wrong guess would waste the work. You are paused until the answer comes, which may take hours.',
    input: asking,
  },
  already_done: {
    description:
      'Reports that what the task asks for is in the repository already. Then change nothing, and end.',
    input: alreadyDone,
  },
  review: { description: 'Gives your answer on the change that you review. Then end.', input: reviewAnswer },
  plan: {
    description: 'Hands in your plan. It is checked, and you are told what to mend. When it is taken, end.',
    input: draftedPlan,
  },
}
