import { expect, it } from 'vitest'
import { dispatchRequest } from '../../../shared/contracts/dispatch-request.ts'
import { readTasks } from '../../../shared/files/tasks/read-tasks.ts'
import { orderTasks } from '../../../shared/planning/task-graph.ts'

function read(file, name) {
  const { data, notes } = readTasks(typeof file === 'string' ? file : JSON.stringify(file, null, 2), name)
  const { tasks, context } = dispatchRequest.parse({ repository: '.', ...data })
  const waves = orderTasks(tasks).map((wave) => wave.map(({ id }) => id).join(' '))
  return { tasks, context, waves, notes: notes.join(' ') }
}

it("reads spec-kit's phases, stories and parallel marks", () => {
  const { waves, tasks } = read(
    `## Phase 1: Setup
- [X] T001 Make the package
- [ ] T002 [P] Add the model
## Phase 2: User Story 1
- [ ] T003 [P] [US1] Format prices
- [ ] T004 [P] [US1] Draw barcodes
- [ ] T005 [P] [US1] Round prices (depends on T003)
- [ ] T006 [US1] Print
- [ ] **T007** Describe it`,
    'tasks.md',
  )
  expect(waves).toEqual(['T002', 'T003 T004', 'T005', 'T006', 'T007'])
  expect(tasks[1].prompt).toBe('Format prices\n\nListed under: Phase 2: User Story 1')
})

it("reads spec-kit's first form, whose order is in prose and whose checklist holds no tasks", () => {
  const { waves, context } = read(`## Phase 3.3: Core
- [ ] T008 [P] Model
- [ ] T009 [P] Service
- [ ] T010 [P] Command
- [ ] T011 [P] Docs

## Dependencies
- T008 blocks T009, T010
- Code (T009-T010) before the docs (T011)

## Validation Checklist
- [ ] All contracts have tests`)
  expect([waves, context]).toEqual([['T008', 'T009 T010', 'T011'], expect.stringContaining('All contracts')])
})

it.each([
  ['- [ ] T001 A\n- [ ] By the way\n- [ ] T002 B', ['T001', 'task-2', 'T002']],
  ['- [ ] [T-001] A\n- [ ] T-001.1 B', ['T-001', 'T-001.1']],
  ['## Core\n### T001: A\n- File: a.ts\n\nMore.\n### T002 ✅ B\n### T003 C\n- File: c.ts', ['T001', 'T003']],
])('keeps the order of %j', (text, waves) => expect(read(text, 'tasks.md').waves).toEqual(waves))

it("takes no file with prompts for a tool's", () => {
  expect(() => read({ tasks: [{ id: 'a', title: 'A', prompt: 'Do', subtasks: [] }] })).toThrow('subtasks')
})

const MASTER = [
  { id: 1, title: 'Old', status: 'done', subtasks: [] },
  {
    ...{
      id: 2,
      title: 'Sums',
      description: 'Add.',
      details: 'Round.',
      testStrategy: 'Try 0.',
      priority: 'high',
    },
    ...{ status: 'in-progress', dependencies: [1] },
    subtasks: [
      { id: 1, title: 'Signs', status: 'pending' },
      { id: 2, title: 'Finished', status: 'done' },
    ],
  },
  { id: '3', title: 'Print', status: 'pending', dependencies: ['2.1'] },
  { id: 4, title: 'Later', status: 'deferred' },
  { id: 5, title: 'After that', status: 'pending', dependencies: [4] },
]

it.each([
  ['one list', { tasks: MASTER, metadata: {} }],
  ['tags', { other: { tasks: MASTER.slice(1, 2) }, master: { tasks: MASTER } }],
])("reads Task Master's %s", (_, file) => {
  const { waves, tasks, notes } = read(file, 'tasks.json')
  expect([waves, tasks[0].priority, notes]).toEqual([
    ['2', '3'],
    1,
    expect.stringContaining('2 tasks put off'),
  ])
  expect(tasks[0].prompt).toBe('Sums\n\nAdd.\n\nRound.\n\nStill to do:\n- Signs\n\nHow to test it:\nTry 0.')
})

it("reads Ralph's stories in their order, or by their own dependencies, and its bare features", () => {
  const userStories = [3, 1, 2, 4].map((n) => ({
    id: `US-${n}`,
    title: 'A',
    acceptanceCriteria: ['Works'],
    priority: n,
    passes: n === 2,
  }))
  expect(read({ description: 'Labels', userStories })).toMatchObject({
    waves: ['US-1', 'US-3', 'US-4'],
    context: 'Labels',
  })
  userStories[3].dependsOn = ['US-2', 'US-3']
  expect(read({ userStories }).waves).toEqual(['US-1 US-3', 'US-4'])
  expect(read([{ description: 'Send', steps: ['Open', 'Type'], passes: false }]).tasks[0].prompt).toBe(
    'Send\n\nIt is done when:\n- Open\n- Type',
  )
})

it('reads an export or a listing of Beads, in which only `blocks` orders', () => {
  const bead = (id, links = {}, more = {}) => ({
    ...{ id, title: id, status: 'open', priority: 2, issue_type: 'task', ...more },
    dependencies: Object.entries(links).map(([depends_on_id, type]) => ({
      issue_id: id,
      depends_on_id,
      type,
    })),
  })
  const beads = [
    bead('old', {}, { status: 'closed' }),
    bead('gone', {}, { status: 'tombstone' }),
    bead('first', { old: 'blocks', unlisted: 'blocks' }, { priority: 0 }),
    bead('epic', { first: 'blocks' }, { issue_type: 'epic' }),
    bead('part', { epic: 'parent-child' }),
    bead('last', { epic: 'blocks' }),
    bead('someday', {}, { issue_type: 'epic', status: 'deferred' }),
    bead('not yet', { someday: 'parent-child' }),
    bead('mail', {}, { issue_type: 'message' }),
    bead('found', { last: 'discovered-from' }),
  ]
  for (const file of [beads, beads.map((one) => JSON.stringify(one)).join('\n')]) {
    const { waves, tasks } = read(file)
    expect([waves, tasks[0].priority]).toEqual([['first found', 'part', 'last'], 2])
  }
})
