import { drizzle } from 'drizzle-orm/postgres-js'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { loadAdmissionSnapshot } from '../../db/admission/load-snapshot.ts'
import { sh } from '../support/api.ts'
import { openDatabase } from '../support/database.ts'
import { startFleet } from '../support/project.ts'

let fleet
beforeAll(async () => {
  fleet = await startFleet({
    config: { profiles: [{ name: 'one', harness: 'command', command: ['sh'], concurrency: 1 }] },
  })
})
afterAll(() => fleet.close())

const many = (count, more) => Array.from({ length: count }, (_, n) => sh(`wait-${n}`, 'sleep 600', more))
const cancel = async (id) => {
  await fleet.api.post(`/chat/dispatches/${id}/cancel`)
  return fleet.api.finished(id)
}

it('keeps to priority and dependencies when it looks only at the front, and tells every child why it waits', async () => {
  const tasks = [
    ...many(300, { dependsOn: ['first'] }),
    sh('third', 'touch c', { priority: 1 }),
    sh('second', 'touch b', { priority: 2, dependsOn: ['first'] }),
    sh('first', 'touch a', { priority: 3 }),
    sh('broken', 'false', { priority: 4 }),
    sh('doomed', 'touch d', { dependsOn: ['broken'] }),
  ]
  const { id } = await fleet.api.dispatch({ tasks, concurrency: 1 })
  const children = await fleet.api.childrenWhen(
    id,
    (all) =>
      all.at(-1).state === 'failed' &&
      all.slice(1, 300).every(({ blockedBy }) => blockedBy.resource === 'chat_concurrency') &&
      all.some(({ taskId, state }) => taskId === 'wait-0' && state === 'running'),
  )
  const started = children
    .filter(({ startedAt }) => startedAt)
    .sort((a, b) => a.startedAt.localeCompare(b.startedAt))
  // A slot comes free before its child's verdict, so a dependant may be passed by one other.
  expect(started.map(({ taskId }) => taskId)).toEqual([
    'broken',
    'first',
    expect.any(String),
    expect.any(String),
    'wait-0',
  ])
  expect(new Set([started[2].taskId, started[3].taskId])).toEqual(new Set(['second', 'third']))
  await cancel(id)
})

it('starts children from far back when those in front wait for something of their own', async () => {
  const tasks = [
    ...many(200, { profile: 'one' }),
    ...Array.from({ length: 8 }, (_, n) => sh(`t${n}`, 'touch a')),
  ]
  const { id } = await fleet.api.dispatch({ tasks, concurrency: 2 })
  await fleet.api.childrenWhen(id, (all) => all.slice(200).every(({ state }) => state === 'completed'))
  expect((await cancel(id)).dispatch.counts).toMatchObject({ completed: 8, cancelled: 200 })
  expect(fleet.repo.branches(id.slice(0, 8))).toHaveLength(8)
  expect((await fleet.api.get('/fleet/audit')).differences).toEqual([])
})

it('has each kind of child in the front that a short pass reads', async () => {
  const last = [sh('other', 'touch a', { profile: 'one' }), sh('able', 'touch a', { capabilities: ['gpu'] })]
  const { id, conversationId } = await fleet.api.dispatch({ tasks: [...many(200), ...last], concurrency: 1 })
  await fleet.api.childrenWhen(id, ([first]) => first.state === 'running')
  const sql = await openDatabase(fleet)
  const db = drizzle({ client: sql, casing: 'snake_case' })
  const { waiting } = await loadAdmissionSnapshot(
    db,
    [conversationId],
    new Date(),
    resolveConfig({}, {}),
    2,
  ).finally(() => sql.end())
  expect(waiting.map(({ taskId }) => taskId)).toEqual(['wait-1', 'wait-2', 'other', 'able'])
  await cancel(id)
})
