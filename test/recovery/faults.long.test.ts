import postgres from 'postgres'
import { afterAll, afterEach, describe, expect, it } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { startCluster } from '../support/cluster.ts'
import { FIVE_STEPS, sixTurns } from '../support/six-turns.ts'
import { gate, never, until } from '../support/until.ts'

const HOST_TIMEOUT_SECONDS = 6
const config = { recovery: { checkpointSeconds: 0, hostTimeoutSeconds: HOST_TIMEOUT_SECONDS } }
const cluster = await startCluster({ config, hosts: 2 })
const { api, provider, repo } = cluster
afterAll(cluster.close)
afterEach(async () => {
  expect(provider.faults).toEqual([])
  expect([...cluster.crashes, ...(await api.leases())]).toEqual([])
  expect((await api.get('/fleet/audit')).differences).toEqual([])
})

async function runToTurnThree() {
  const model = sixTurns(provider)
  const { id } = await api.dispatch({ tasks: [{ prompt: 'Count' }] })
  const [child] = await api.children(id)
  await until(async () => (await api.get(`/chat/children/${child.id}/diff`)).includes('step 2'))
  await until(() => model.turnsOf('Count').includes(3))
  return { model, id, host: await cluster.hostOf(child.id), lease: (await api.leases())[0] }
}

const hasBeen = (ms, since = Date.now()) => until(() => Date.now() - since > ms)

describe('a host', () => {
  it('that is killed at turn 3 of 6 has its OpenCode finish elsewhere, and no earlier turn is asked again', async () => {
    const { model, id, host, lease } = await runToTurnThree()
    // The harness is told, but dies before a checkpoint has the message.
    await api.post(`/chat/children/${lease.childId}/messages`, { content: 'Count well' })
    await api.events(`/chat/children/${lease.childId}/events`, {
      stop: ({ type }) => type === 'harness.told',
    })
    await host.stop('SIGKILL')
    model.release()
    const { child } = await api.finished(id)
    expect(child).toMatchObject({ state: 'completed', attempt: 1, generation: 2 })
    expect(model.turnsOf('Count')).toEqual([1, 2, 3, 3, 4, 5, 6])
    expect(provider.requests.at(-1).users).toEqual(['Count', 'Count well'])
    expect(provider.requests.at(-1).results.join('\n')).toBe(FIVE_STEPS)
    expect(repo.read(child, 'steps')).toBe(FIVE_STEPS)
    await host.start()
    expect(await cluster.leftovers()).toEqual([])
  })

  it('that freezes past its lease is fenced, and nothing that it does on its return counts', async () => {
    const { model, id, host, lease } = await runToTurnThree()
    host.process.signal('SIGSTOP')
    await api.childrenWhen(id, ([child]) => child.generation === 2)
    const late = {
      generation: 1,
      first: 1000,
      reports: [{ kind: 'finished', outcome: { kind: 'worked', validation: [] } }],
    }
    expect((await api.request('POST', `/hosts/leases/${lease.id}/reports`, late)).body.code).toBe(
      'stale_generation',
    )
    model.release()
    host.process.signal('SIGCONT')
    const { child } = await api.finished(id)
    expect(model.turnsOf('Count')).toEqual([1, 2, 3, 3, 4, 5, 6])
    expect(repo.read(child, 'steps')).toBe(FIVE_STEPS)
    await until(async () => (await cluster.leftovers()).length === 0)
  })

  it('that is asked to stop saves its work and hands it on', async () => {
    const { model, id, host } = await runToTurnThree()
    expect((await host.stop()).code).toBe(0)
    model.release()
    const { child } = await api.finished(id)
    expect(repo.read(child, 'steps')).toBe(FIVE_STEPS)
    expect(JSON.stringify(await api.events(`/chat/dispatches/${id}/events`))).not.toContain('host_lost')
    await host.start()
  })
})

describe('the control plane', () => {
  it('can be away for longer than a host may, and harnesses go on under the same lease', async () => {
    const { model, id } = await runToTurnThree()
    const script = provider.script
    provider.script = (request) =>
      request.prompt === 'cut' ? { text: 'Half', before: never } : script(request)
    const other = await api.dispatch({
      tasks: [
        sh('talks', `for n in $(seq 40); do echo $n; sleep 0.1; done & ${askModel('cut')} > reply; wait`),
      ],
    })
    await until(() => provider.requests.at(-1)?.prompt === 'cut')

    await cluster.apis[0].stop('SIGKILL')
    provider.script = (request) => (request.prompt === 'cut' ? { text: 'Whole' } : script(request))
    model.release()
    await hasBeen((HOST_TIMEOUT_SECONDS + 2) * 1000)
    await cluster.workers[0].stop('SIGKILL')
    await Promise.all([cluster.workers[0].start(), cluster.apis[0].start()])

    const [{ child }, { child: talker }] = [await api.finished(id), await api.finished(other.id)]
    for (const { state, attempt, generation } of [child, talker]) {
      expect([state, attempt, generation]).toEqual(['completed', 1, 1])
    }
    expect([repo.read(child, 'steps'), repo.read(talker, 'reply')]).toEqual([FIVE_STEPS, 'Whole'])
    expect((await api.terminal(talker.id)).trim().split('\n').map(Number)).toEqual(
      Array.from({ length: 40 }, (_, n) => n + 1),
    )
    const settled = await until(() => api.receipt(id).then(({ usage }) => usage.heldUsd === 0 && usage))
    expect(settled).toMatchObject({ requests: 7, estimated: true })
  })

  it('finishes a dispatch that was made while Redis was down, and one whose jobs were flushed', async () => {
    const tasks = [sh('a', `${askModel('a')} > a`), sh('b', 'touch b', { dependsOn: ['a'] })]
    const release = gate()
    provider.script = () => release.opened
    const flushed = await api.dispatch({ tasks })
    await api.childrenWhen(flushed.id, ([a]) => a.state === 'running')
    await cluster.flushRedis()
    release.open({ text: 'Yes' })
    expect((await api.finished(flushed.id)).dispatch.state).toBe('completed')

    await cluster.redis.stop()
    const { id, conversationId } = await api.dispatch({ tasks })
    expect((await api.request('GET', '/readyz')).status).toBe(503)
    await cluster.redis.start()
    expect((await api.finished(id)).dispatch.state).toBe('completed')
    await until(async () => (await api.get(`/chat/conversations/${conversationId}`)).messages.length === 2)
  })

  it('answers 503 with Retry-After while Postgres is down, and then goes on', async () => {
    const { model, id } = await runToTurnThree()
    await cluster.postgres.stop()
    model.release()
    const { status, headers, body } = await api.tryDispatch({ tasks: [sh('a', 'true')] })
    expect([status, headers.get('retry-after'), body.code]).toEqual([503, '1', 'unavailable'])
    await hasBeen((HOST_TIMEOUT_SECONDS + 2) * 1000)
    await cluster.postgres.start()
    const { child } = await api.finished(id)
    expect([child.generation, repo.read(child, 'steps'), model.turnsOf('Count')]).toEqual([
      1,
      FIVE_STEPS,
      [1, 2, 3, 4, 5, 6],
    ])
  })

  it('lets a model reply finish when the API is asked to stop', async () => {
    const rest = gate()
    provider.script = () => ({ text: 'Whole', before: rest.opened })
    const asked = provider.requests.length
    const { id } = await api.dispatch({ tasks: [sh('a', `${askModel('graceful')} > a`)] })
    await until(() => provider.requests.length > asked)
    const stopped = Promise.all([cluster.apis[0].stop(), cluster.workers[0].stop()])
    await until(async () => (await fetch(`${api.url}/healthz`)).status === 503)
    rest.open()
    expect((await stopped).map(({ code }) => code)).toEqual([0, 0])
    await Promise.all([cluster.apis[0].start(), cluster.workers[0].start()])
    expect((await api.finished(id)).child.usage).toMatchObject({ requests: 1, estimated: false })
  })

  it('that freezes has the model request that it carries sent again', async () => {
    const asked = provider.requests.length
    provider.script = () => (provider.requests.length === asked + 1 ? never : { text: 'Again' })
    const { id } = await api.dispatch({ tasks: [sh('a', `${askModel('frozen')} > a`)] })
    await until(() => provider.requests.length > asked)
    cluster.apis[0].process.signal('SIGSTOP')
    await hasBeen(35_000)
    cluster.apis[0].process.signal('SIGCONT')
    const { child } = await api.finished(id)
    expect([child.generation, repo.read(child, 'a')]).toEqual([1, 'Again'])
    // The frozen request was taken for an orphan, until its instance came back and said how it ended.
    const outcomes = async () =>
      (await api.get(`/chat/children/${child.id}/requests`)).items.map(({ outcome }) => outcome)
    await until(async () => (await outcomes()).join() === 'cancelled,succeeded')
  })

  it('reads no further for an event reader that has stopped reading', async () => {
    const { dispatch } = await api.run({ tasks: [sh('a', 'touch a')] })
    const sql = postgres(cluster.urls.DATABASE_URL)
    const data = JSON.stringify({ text: 'x'.repeat(16_000) })
    await sql`insert into output (at, conversation_id, dispatch_id, type, data)
      select now(), ${dispatch.conversationId}, ${dispatch.id}, 'harness.text', ${data}::text::json from generate_series(1, 10000)`
    const response = await fetch(`${api.url}/chat/dispatches/${dispatch.id}/events`, {
      headers: { authorization: `Bearer ${TOKEN}` },
    })
    await hasBeen(3000)
    // Had the server gone on reading, it would still send what is deleted here.
    await sql`delete from output where dispatch_id = ${dispatch.id}`.finally(() => sql.end())
    expect((await response.text()).length).toBeLessThan(30_000_000)
  })
})

describe('oxfleet verify', () => {
  it('reports a receipt that the journal does not give', async () => {
    const { child } = await api.run({ tasks: [sh('a', 'false')] })
    expect(await cluster.cli('verify')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(': 0 differences.'),
    })
    const sql = postgres(cluster.urls.DATABASE_URL)
    await sql`update children set state = 'completed' where id = ${child.id}`
    const { code, stdout } = await cluster.cli('verify')
    await sql`update children set state = 'failed' where id = ${child.id}`.finally(() => sql.end())
    expect([code, stdout]).toEqual([
      1,
      expect.stringContaining(`${child.id}: state is "completed", but the journal gives "failed"`),
    ])
  })
})
