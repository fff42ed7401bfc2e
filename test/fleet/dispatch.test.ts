import { randomUUID } from 'node:crypto'
import { execa } from 'execa'
import { afterAll, describe, expect, it } from 'vitest'
import { childReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { sh, TOKEN } from '../support/api.ts'
import { startFleet } from '../support/project.ts'
import { until } from '../support/until.ts'

const fleet = await startFleet()
const { api, repo } = fleet
afterAll(fleet.close)

const task = (id, more) => sh(id, `echo ${id} > ${id}.txt`, more)
const countDispatches = async () => (await api.get('/chat/dispatches?limit=1000')).items.length

describe('a dispatch', () => {
  it('answers with the parent receipt and gives every child its conversation and message', async () => {
    const { status, body } = await api.tryDispatch({ tasks: [task('a'), task('b', { dependsOn: ['a'] })] })
    expect(status).toBe(202)
    expect(dispatchReceipt.strict().parse(body)).toMatchObject({
      concurrency: 4,
      costCeilingUsd: 10,
      finishedAt: null,
    })
    expect(Object.keys(body.counts)).toHaveLength(9)

    const { dispatch, children } = await api.finished(body.id)
    expect(dispatch).toMatchObject({
      state: 'completed',
      counts: { completed: 2 },
      finishedAt: expect.any(String),
    })
    for (const child of children) {
      const { conversationId, messageId } = body
      expect(childReceipt.strict().parse(child)).toMatchObject({
        conversationId,
        messageId,
        attempt: 1,
        generation: 1,
      })
    }
    expect(await api.leases()).toEqual([])
    expect(await fleet.leftovers()).toEqual([])
  })

  it('is made once by twenty simultaneous posts with one key', async () => {
    const [key, before] = [randomUUID(), await countDispatches()]
    const conversations = (await api.get('/chat/conversations')).items.length
    const replies = await Promise.all(
      Array.from({ length: 20 }, () => api.tryDispatch({ tasks: [task('once')] }, key)),
    )
    expect(replies.map(({ status }) => status).sort()).toEqual([...Array(19).fill(200), 202])
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1)
    expect(await countDispatches()).toBe(before + 1)
    expect((await api.get('/chat/conversations')).items).toHaveLength(conversations + 1)

    const other = await api.tryDispatch({ tasks: [task('twice')] }, key)
    expect(other).toMatchObject({ status: 409, body: { code: 'idempotency_conflict' } })
    await api.finished(replies[0].body.id)
  })

  it('freezes the context and the conversation so far, and reports its end there', async () => {
    const { id: conversationId } = await api.post('/chat/conversations')
    const { id: messageId } = await api.post(`/chat/conversations/${conversationId}/messages`, {
      content: 'Use tabs.',
    })
    const messages = async () => (await api.get(`/chat/conversations/${conversationId}`)).messages
    await until(async () => (await messages())[1].state === 'completed')

    const printBrief = { id: 'brief', prompt: 'exec sed "w brief.txt"\n'.padEnd(20_000, '#'), profile: 'sh' }
    const { dispatch, child } = await api.run({
      conversationId,
      messageId,
      context: 'It is for Node 20.',
      tasks: [printBrief],
    })
    expect(child).toMatchObject({ conversationId, messageId })
    expect(repo.read(child, 'brief.txt')).toMatch(
      /It is for Node 20\..*user: Use tabs\..*assistant: Hello there\./s,
    )
    const summary = await until(async () => (await messages())[2])
    expect(summary).toMatchObject({
      role: 'fleet',
      content: expect.stringContaining(`${dispatch.id} completed`),
    })
  })

  it('streams every event, and continues after any of them', async () => {
    const { id } = await api.dispatch({ tasks: [sh('talks', 'echo hello; touch file')] })
    const path = `/chat/dispatches/${id}/events`
    const events = await api.events(path)
    const states = events.flatMap(({ type, data }) =>
      type.startsWith('child.') && data.state ? [data.state] : [],
    )
    expect(states).toEqual(['queued', 'admitted', 'provisioning', 'running', 'checkpointing', 'completed'])
    expect(events.find(({ type }) => type === 'harness.terminal').data.text).toBe('hello\n')
    expect(events.at(-1)).toMatchObject({ type: 'dispatch.changed', data: { state: 'completed' } })
    for (const [index, { frame }] of events.entries()) {
      expect(await api.events(path, { after: frame.id })).toEqual(events.slice(index + 1))
    }
  })

  it('pages its children', async () => {
    const { dispatch } = await api.run({ tasks: ['a', 'b', 'c'].map((id) => task(id)) })
    const first = await api.get(`/chat/dispatches/${dispatch.id}/children?limit=2`)
    const second = await api.get(`/chat/dispatches/${dispatch.id}/children?limit=2&cursor=${first.next}`)
    expect([...first.items, ...second.items].map(({ taskId }) => taskId)).toEqual(['a', 'b', 'c'])
    expect(second.next).toBeNull()
    expect((await api.request('GET', '/chat/dispatches?limit=1001')).status).toBe(422)
  })
})

describe('bad input', () => {
  const ring = [
    task('a', { dependsOn: ['c'] }),
    task('b', { dependsOn: ['a'] }),
    task('c', { dependsOn: ['b'] }),
  ]
  it.each([
    ['a missing repository', { repository: '/no/such/place' }, 'repository', /does not exist/],
    [
      'a folder that is no repository',
      { repository: `${repo.path}/.git/refs` },
      'repository',
      /not a git repository/,
    ],
    ['a relative path', { repository: '--upload-pack=x' }, 'repository', /absolute path/],
    ['a URL that runs a program', { repository: 'ext::true' }, 'repository', /not allowed/],
    ['a missing ref', { baseRef: '--all' }, 'baseRef', /no branch, tag or commit "--all"/],
    ['a missing ref of a URL', { repository: `file://${repo.path}`, baseRef: 'nope' }, 'baseRef', /"nope"/],
    ['duplicate ids', { tasks: [task('a'), task('a')] }, 'tasks[1].id', /duplicate of tasks\[0\]/],
    [
      'an unknown dependency',
      { tasks: [task('lexer'), task('b', { dependsOn: ['lexr'] })] },
      'tasks[1].dependsOn',
      /did you mean "lexer"/,
    ],
    ['a cycle', { tasks: ring }, 'tasks[0].dependsOn', /a → c → b → a/],
    ['an empty prompt', { tasks: [{ prompt: ' \n' }] }, 'tasks[0].prompt', /must not be empty/],
    ['a NUL', { tasks: [task('a', { title: 'a\0b' })] }, 'tasks[0].title', /NUL/],
    [
      'a misspelt key',
      { tasks: [task('a', { dependOn: [] })] },
      'tasks[0].dependOn',
      /did you mean "dependsOn"/,
    ],
    ['an unknown profile', { profile: 'tsak' }, 'profile', /did you mean "task"/],
    ['an unknown conversation', { conversationId: randomUUID() }, 'conversationId', /no such/],
    ['more leases with no ceiling', { concurrency: 5 }, 'concurrency', /needs a cost ceiling/],
    ['more leases than allowed', { concurrency: 9, costCeilingUsd: 1 }, 'concurrency', /chatConcurrencyMax/],
  ])(
    '%s is refused with its field and cause, and nothing is stored',
    async (_name, request, field, message) => {
      const before = await Promise.all([countDispatches(), api.get('/chat/conversations')])
      const { status, headers, body } = await api.tryDispatch({ tasks: [task('a')], ...request })
      expect([status, headers.get('content-type')]).toEqual([422, 'application/problem+json'])
      expect(body.errors).toEqual([{ field, message: expect.stringMatching(message) }])
      expect(await Promise.all([countDispatches(), api.get('/chat/conversations')])).toEqual(before)
    },
  )

  it('does not include a body that is absent or chunked, but does one that is too large', async () => {
    const curl = async (...args) => {
      const options = ['-s', '--noproxy', '*', '-X', 'POST', '-H', `authorization: Bearer ${TOKEN}`]
      return JSON.parse((await execa('curl', [...options, ...args, `${api.url}/chat/conversations`])).stdout)
    }
    expect(await curl()).toMatchObject({ title: null })
    expect(await curl('-H', 'transfer-encoding: chunked', '-d', '{"title": "Chunked"}')).toMatchObject({
      title: 'Chunked',
    })
    expect(await curl('-H', 'content-length: 999999999', '-d', '{}')).toMatchObject({
      code: 'body_too_large',
    })
  })

  it('names a missing key, broken JSON and an unknown id', async () => {
    const codeOf = async (...args) => (await api.request(...args)).body.code
    expect(await codeOf('POST', '/chat/dispatches', { repository: repo.path, tasks: [task('a')] })).toBe(
      'idempotency_key_required',
    )
    expect(await codeOf('POST', '/chat/dispatches', '{"tasks": [')).toBe('invalid_json')
    expect(await codeOf('GET', '/chat/dispatches/1;drop')).toBe('not_found')
    expect(await codeOf('GET', `/chat/children/${randomUUID()}/events`)).toBe('not_found')
  })
})

describe('access', () => {
  it('needs the token on every described route, and on Bull Board', async () => {
    const { paths } = await api.get('/openapi.json')
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method, path]),
    )
    expect(routes.length).toBeGreaterThan(25)
    for (const [method, path] of [
      ...routes,
      ['get', '/admin/queues/api/queues'],
      ['get', '/admin/queues/api/redis/stats'],
      ['get', '/openapi.json'],
    ]) {
      const url = api.url + path.replace(/{\w+}/g, randomUUID())
      const { status } = await fetch(url, {
        method: method.toUpperCase(),
        headers: { authorization: 'Bearer wrong' },
      })
      expect([path, status]).toEqual([path, 401])
    }
    for (const path of ['/healthz', '/readyz']) expect((await fetch(api.url + path)).status).toBe(200)
  })

  it("trades a token for a browser's key, which opens Bull Board and not the hosts' routes", async () => {
    const signIn = await api.request('POST', '/sign-in')
    expect(signIn.headers.has('set-cookie')).toBe(false)
    const headers = { authorization: `Bearer ${signIn.body.key}` }

    const get = (path) => fetch(api.url + path, { headers })
    const [, script] = /src="(static[^"]+\.js)"/.exec(await (await get('/admin/queues')).text())
    expect((await get(`/admin/queues/${script}`)).status).toBe(200)
    const { queues } = await (await get('/admin/queues/api/queues')).json()
    expect(queues.map(({ name }) => name)).toEqual([
      'admission',
      'provisioning',
      'children',
      'dispatches',
      'forge',
      ...['watches', 'backlogs', 'claims', 'pulls', 'lookouts', 'commands'],
      ...['landings', 'proposals', 'breaks', 'webhooks', 'machines'],
    ])
    expect(queues.find(({ name }) => name === 'dispatches').counts.completed).toBeGreaterThan(0)
    expect(await (await get('/metrics')).text()).toContain('oxfleet_quota_limit{resource="fleet_concurrency"')
    const post = async (path) => (await fetch(api.url + path, { method: 'POST', headers })).status
    expect(await Promise.all(['/chat/conversations', '/hosts/join', '/sign-in'].map(post))).toEqual([
      201, 401, 401,
    ])
  })
})
