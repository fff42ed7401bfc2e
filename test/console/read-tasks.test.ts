import { expect, it } from 'vitest'
import { findPlan, readTasks } from '../../console/compose/read-tasks.ts'

it.each([
  ['Fix a\n\n  Fix b: now  ', { tasks: [{ prompt: 'Fix a' }, { prompt: 'Fix b: now' }] }],
  [
    'Be brief.\n1. Fix a\n   and its test\n- [ ] Fix b',
    { context: 'Be brief.', tasks: [{ prompt: 'Fix a\n   and its test' }, { prompt: 'Fix b' }] },
  ],
  [
    '  - Return\n  {"a": 1}\n  - Fix b\n\nNo DB.',
    { context: 'No DB.', tasks: [{ prompt: 'Return\n{"a": 1}' }, { prompt: 'Fix b' }] },
  ],
  ['```yaml\ntasks:\n  - prompt: Fix a\n```', { tasks: [{ prompt: 'Fix a' }] }],
  ['- id: 007\n  prompt: Fix a', { tasks: [{ id: '007', prompt: 'Fix a' }] }],
  ['{"concurrency": 2, "tasks": []}', { concurrency: 2, tasks: [] }],
])('reads %j', (text, request) => {
  expect(readTasks(text)).toEqual(request)
})

it('does not take a broken task file for a list of lines', () => {
  expect(() => readTasks('tasks:\n  - prompt: [a\n  - prompt: b')).toThrow(/line 3/)
})

it('finds the last task file in a reply, and nothing in other code', () => {
  const plan = 'tasks:\n  - prompt: |\n      Run\n      ```\n      ls\n      ```'
  expect(findPlan(`\`\`\`sh\nls\n\`\`\`\nSo:\n\`\`\`yaml\n${plan}\n\`\`\`\nDone.`)).toBe(plan)
  expect(findPlan('```json\n{"name": "x"}\n```')).toBeUndefined()
})
