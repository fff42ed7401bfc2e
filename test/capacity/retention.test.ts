import { afterAll, beforeAll, describe, expect, it } from 'vitest'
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

describe('by default', () => {
  let own
  beforeAll(async () => {
    own = await startFleet()
  })
  afterAll(() => own.close())

  /** Changes what is stored, starts the server again, and waits for retention to have got as far as `isDone` says. */
  async function restartAfter(statement, isDone, retention = {}) {
    const before = await openDatabase(own)
    await before.unsafe(statement).finally(() => before.end())
    await own.server.stop()
    await own.configure({ retention })
    const sql = await openDatabase(await own.up())
    const names = async (where) =>
      (await sql.unsafe(`select task_id from children where ${where} and mode = 'work' order by 1`)).map(
        ({ task_id }) => task_id,
      )
    const read = async () => ({
      settled: await names('settled_at is not null'),
      pruned: await names('is_pruned'),
      intents: await sql`select from intents where deadline < now() - interval '1 day'`,
    })
    return until(() => read().then((found) => isDone(found) && found)).finally(() => sql.end())
  }
  const order = (child, verb) => own.api.post(`/chat/children/${child.id}/${verb}`, {})

  it('prunes only what has been dealt with for a week, and nothing that an earlier release stored', async () => {
    const work = (name, more) => sh(name, `echo Printed; echo ${name} > ${name}`, more)
    const old = await own.api.run({ tasks: [work('old')] })
    const tasks = [
      ...['landed', 'discarded', 'untouched', 'needed'].map((name) => work(name)),
      sh('dismissed', 'touch half; false'),
      sh('dependant', '[ -f once ] || { touch once; false; }', { dependsOn: ['needed'] }),
    ]
    const { by, dispatch } = await own.api.run({ tasks })
    own.repo.git('checkout', '--quiet', '--detach')
    for (const { id } of [old.child, by.landed, by.needed]) expect((await own.cli('land', id)).code).toBe(0)
    await order(by.discarded, 'discard')
    await order(by.dismissed, 'dismiss')

    const upgrade = `update installation set prunes_since = (select created_at from dispatches where id = '${dispatch.id}')`
    const dealtWith = ['discarded', 'dismissed', 'landed']
    const fresh = await restartAfter(upgrade, ({ settled }) => settled.length > 0)
    expect(fresh).toMatchObject({ settled: dealtWith, pruned: [] })
    const aWeek = `update children set settled_at = settled_at - interval '8 days'; update intents set deadline = now() - interval '8 days'`
    const later = await restartAfter(aWeek, ({ pruned }) => pruned.length > 0)
    expect([later.pruned, later.intents.length]).toEqual([dealtWith, 0])

    const { api } = own
    expect(await api.terminal(by.landed.id)).toBe('')
    expect((await api.request('GET', `/chat/children/${by.landed.id}/diff`)).body.detail).toMatch(
      /settledDays/,
    )
    expect(await api.get(`/chat/children/${by.landed.id}`)).toMatchObject({
      result: by.landed.result,
      checkpoint: null,
    })
    for (const { id } of [old.child, by.untouched, by.needed]) {
      expect(await api.terminal(id)).toMatch(/Printed/)
      expect(await api.get(`/chat/children/${id}/diff`)).toMatch(/new file/)
    }
    await expect(order(by.dismissed, 'retry')).rejects.toThrow(/work_expired/)
    const { child, children } = await api.finished(
      (await api.post(`/chat/dispatches/${dispatch.id}/resume`, {})).id,
    )
    expect(children.map(({ taskId }) => taskId)).toEqual(['dependant'])
    expect(own.repo.files(child)).toEqual(expect.arrayContaining(['needed', 'once']))
    expect((await api.get('/fleet/audit')).differences).toEqual([])

    own.repo.git('checkout', '--quiet', 'main')
    own.repo.commit({ discarded: 'Mine' })
    own.repo.git('checkout', '--quiet', '--detach')
    const { stdout } = await own.cli('land', by.discarded.id, by.untouched.id)
    expect(stdout).toMatch(/discarded: failed.*cannot go on/)
    expect(stdout).toMatch(/untouched: landed/)

    await restartAfter('select', ({ settled }) => settled.includes('old'), { settledDays: 7 })
  })
})
