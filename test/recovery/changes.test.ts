import { join } from 'node:path'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { openDatabase } from '../support/database.ts'
import { processesWith } from '../support/processes.ts'
import { startFleet } from '../support/project.ts'
import { bash } from '../support/provider.ts'
import { never, until } from '../support/until.ts'

let fleet, api, sql
beforeAll(async () => {
  fleet = await startFleet({ config: { recovery: { checkpointSeconds: 0 } } })
  ;[api, sql] = [fleet.api, await openDatabase(fleet)]
})
afterAll(() => sql.end().then(fleet.close))

/** The sizes of the blobs that hold a part of a child's checkpoint, the whole one first. */
const sizesOf = async ({ id }, part) =>
  (
    await sql`
      with recursive chain as (
        select b.*, 0 as age from blobs b join checkpoints c on c.${sql(part)} = b.digest where c.child_id = ${id}
        union all select b.*, age + 1 from chain join blobs b on b.digest = chain.base)
      select length(content) as size from chain order by age desc`
  ).map(({ size }) => size)
const cancel = (id) => api.post(`/chat/dispatches/${id}/cancel`).then(() => api.finished(id))
const resume = async (id) => api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)

it('stores only what each step changed, goes on from that after a crash, and stores the finished work whole', async () => {
  const steps = [
    'head -c 1000000 /dev/urandom | base64 > large; head -c 9000 large',
    'echo one > log; git add log; git commit -qm One',
    'echo aside >> README.md; git stash -q; echo two >> log',
    'echo more >> large; cksum large > sum',
  ]
  const before = fleet.provider.requests.length
  fleet.provider.script = ({ turn }) => (steps[turn - 1] ? bash(steps[turn - 1]) : never)
  const { id } = await api.dispatch({ tasks: [{ id: 'work', prompt: 'Work.' }] })
  await until(() => fleet.provider.requests.length > before + steps.length)
  const [child] = await api.children(id)
  await until(async () => (await api.get(`/chat/children/${child.id}/diff`)).includes('b/sum'))
  for (const [part, least, most] of [
    ['bundle', 1e6, 3000],
    ['conversation', 6000, 3000],
  ]) {
    const [whole, ...changes] = await sizesOf(child, part)
    expect([whole > least, changes.length >= 3, changes.filter((size) => size > most)]).toEqual([
      true,
      true,
      [],
    ])
  }

  const to = join(fleet.folder, 'checked-out')
  expect(await fleet.cli('checkout', child.id, '--repo', fleet.repo.path, '--to', to)).toMatchObject({
    code: 0,
  })
  expect(fleet.repo.git('-C', to, 'status', '--short').split(/\s+/).join(' ').trim()).toBe(
    'M log ?? large ?? sum',
  )
  expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+more')

  const check = 'cksum large | cmp - sum && git stash list | wc -l > stashes && git log -1 --format=%s > last'
  fleet.provider.script = ({ results }) => (results.length === steps.length ? bash(check) : { text: 'Done.' })
  await sql.end()
  await fleet.server.stop('SIGKILL')
  api = (await fleet.up()).api
  sql = await openDatabase(fleet)
  const resumed = (await api.finished(id)).child
  expect(['log', 'stashes', 'last'].map((file) => fleet.repo.read(resumed, file))).toEqual([
    'one\ntwo',
    '1',
    'One',
  ])
  expect([await sizesOf(resumed, 'bundle'), await sizesOf(resumed, 'conversation')]).toEqual([
    [expect.any(Number)],
    [expect.any(Number)],
  ])
  expect([...(await sql`select from blobs where base is not null`)]).toEqual([])
})

it('begins anew when the harness has pruned what the last checkpoint was made of', async () => {
  const script = `[ -f second ] && exit; echo 1 > first; until [ -f .git/oxfleet-index ]; do sleep 0.1; done; sleep 2
    git prune --expire now; echo 2 > second; sleep 600`
  const { id } = await api.dispatch({ tasks: [sh('work', script)] })
  const [child] = await api.children(id)
  await until(async () => (await api.get(`/chat/children/${child.id}/diff`)).includes('b/second'))
  await cancel(id)
  expect(await sizesOf(child, 'bundle')).toHaveLength(1)
  expect(fleet.repo.files((await resume(id)).child)).toEqual(['README.md', 'first', 'second'])
})

it('leaves no git running for a large diff of which only the headers are asked', async () => {
  const { child } = await api.run({ tasks: [sh('work', 'head -c 5000000 /dev/urandom | base64 > large')] })
  expect((await api.request('HEAD', `/chat/children/${child.id}/diff`)).status).toBe(200)
  await until(() => processesWith(`--git-dir ${fleet.dataDir}`).length === 0)
})

it.each(['diff', 'changes', 'bundle'])(
  'gives the %s of the next checkpoint when that deletes the one being read',
  async (part) => {
    const { id } = await api.dispatch({
      tasks: ['earlier', 'later'].map((name) => sh(name, `echo ${part} > ${name}; echo written; sleep 600`)),
    })
    const [earlier, later] = await api.children(id)
    for (const child of [earlier, later])
      await until(async () => (await api.terminal(child.id)).includes('written\n'))
    await cancel(id)
    let reading
    await sql.begin(async (tx) => {
      await tx`lock table blobs`
      reading = api.get(`/chat/children/${earlier.id}/${part}`)
      await until(
        async () =>
          (await tx`select from pg_locks where relation = 'blobs'::regclass and not granted`).length > 0,
      )
      const [{ bundle }] = await tx`select bundle from checkpoints where child_id = ${earlier.id}`
      await tx`
      update checkpoints set (bundle, manifest) = (select bundle, manifest from checkpoints where child_id = ${later.id})
      where child_id = ${earlier.id}`
      await tx`delete from blobs where digest = ${bundle}`
    })
    expect(await reading).toEqual(await api.get(`/chat/children/${later.id}/${part}`))
  },
)
