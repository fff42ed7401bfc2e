import { afterAll, beforeAll, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { openDatabase } from '../support/database.ts'
import { startFleet } from '../support/project.ts'
import { until } from '../support/until.ts'

let fleet
beforeAll(async () => {
  fleet = await startFleet()
})
afterAll(() => fleet.close())

it('takes what is old and unneeded, says so, and leaves every receipt its result and usage', async () => {
  const work = (name) =>
    sh(name, `${['a', 'b', 'c'].map(askModel).join('; ')}; echo Printed; echo ${name} > file`)
  const old = await fleet.api.run({ tasks: [work('old'), sh('bad', 'touch half; false')] })
  const revived = await fleet.api.run({ tasks: [sh('again', 'touch again; false')] })
  const recent = await fleet.api.run({ tasks: [work('recent')] })
  await fleet.api.finished((await fleet.api.post(`/chat/dispatches/${revived.dispatch.id}/resume`, {})).id)

  const sql = await openDatabase(fleet)
  await until(async () => (await sql`select from dispatches where summarized_at is null`).length === 0)
  const aged = sql([old.dispatch.id, revived.dispatch.id])
  await sql`update dispatches set finished_at = now() - interval '9 days', summarized_at = now() - interval '9 days' where id in ${aged}`
  await sql`update ledger set created_at = date_trunc('hour', now()) - interval '9 days' where dispatch_id in ${aged}`
  const [{ count: blobs }] = await sql`select count(*)::int from blobs`
  await sql.end()
  const usage = await fleet.api.get('/fleet/usage')
  expect(usage.total.requests).toBe(6)

  await fleet.server.stop()
  await fleet.configure({ retention: { outputDays: 7, journalDays: 7, ledgerDays: 7, checkpointDays: 7 } })
  const { api } = await fleet.up()
  const requestsOf = async ({ child }) => (await api.get(`/chat/children/${child.id}/requests`)).items
  await until(async () => (await requestsOf(old)).length === 0)

  expect((await api.get('/fleet/usage')).items).toEqual(usage.items)
  const { result, models } = old.child
  expect(await api.get(`/chat/children/${old.child.id}`)).toMatchObject({
    result,
    models,
    usage: old.child.usage,
    checkpoint: null,
  })
  expect((await fleet.cli('logs', old.child.id)).stdout).toMatch(
    /output has been removed.*\n.*journal has been removed/,
  )
  expect((await fleet.cli('status', old.dispatch.id, '--stats')).code).toBe(0)
  expect(await api.terminal(old.child.id)).toBe('')
  expect((await api.request('GET', `/chat/children/${old.child.id}/diff`)).body.detail).toMatch(
    /checkpointDays/,
  )
  await expect(api.post(`/chat/dispatches/${old.dispatch.id}/resume`, {})).rejects.toThrow(/work_expired/)
  await expect(api.post(`/chat/children/${old.by.bad.id}/retry`, {})).rejects.toThrow(/work_expired/)
  expect(await api.get('/fleet/audit')).toMatchObject({ dispatches: 2, pruned: 2, differences: [] })

  expect(await api.get(`/chat/children/${revived.child.id}/diff`)).toMatch(/again/)
  expect(await api.terminal(recent.child.id)).toMatch(/Printed/)
  expect(await requestsOf(recent)).toHaveLength(3)
  const after = await openDatabase(fleet)
  expect([
    ...(await after`select (select count(*)::int from ledger) as ledger, count(*)::int as blobs from blobs`),
  ]).toEqual([{ ledger: 4, blobs: blobs - 2 }])
  await after.end()
})
