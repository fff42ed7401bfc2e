import { once } from 'node:events'
import { createServer, get } from 'node:http'
import Papa from 'papaparse'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { MAX_STREAMS } from '../../api/http/event-stream.ts'
import { toLedgerCsv } from '../../cli/output/describe-usage.ts'
import { Client } from '../../client/client.ts'
import { Oxfleet } from '../../client/index.ts'
import { sh, TOKEN } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { startFleet } from '../support/project.ts'
import { MODEL } from '../support/provider.ts'
import { until } from '../support/until.ts'

let project
let fleet
beforeAll(async () => {
  project = await startFleet()
  fleet = new Oxfleet({ url: project.api.url, token: TOKEN })
})
afterAll(() => project?.close())

const headers = { authorization: `Bearer ${TOKEN}` }

it('dispatches once, changes budgets, cancels, resumes and follows through the exported client', async () => {
  const request = {
    repository: project.repo.path,
    costCeilingUsd: 0,
    tasks: [sh('a', `${askModel('hi')} > a`)],
  }
  const { id } = await fleet.dispatch(request, { idempotencyKey: 'nightly' })
  expect((await fleet.dispatch(request, { idempotencyKey: 'nightly' })).id).toBe(id)
  expect((await fleet.changeBudgets(id, { concurrency: 1 })).concurrency).toBe(1)
  const countOpen = async () => (await project.api.get('/chat/dispatches?open=true')).items.length
  expect(await countOpen()).toBe(1)
  await fleet.cancel(id)
  expect((await fleet.follow(id)).state).toBe('cancelled')
  expect(await countOpen()).toBe(0)

  const next = await fleet.resume(id, { costCeilingUsd: 1 })
  const types = []
  expect((await fleet.follow(next.id, { onEvent: ({ type }) => types.push(type) })).state).toBe('completed')
  expect(types).toContain('child.changed')
  const [child] = await fleet.listChildren(next.id)
  expect(project.repo.branches()).toEqual([(await fleet.getChild(child.id)).result.branch])
  expect(await fleet.listDispatches()).toHaveLength(2)
  expect([(await fleet.getUsage()).total.requests, (await fleet.listLanes())[0].name]).toEqual([
    1,
    'test-lane',
  ])

  await expect(fleet.follow(next.id, { onEvent: () => JSON.parse('mine') })).rejects.toThrow(SyntaxError)
  await expect(fleet.dispatch(request, { idempotencyKey: 'задача' })).rejects.toThrow(/no header can carry/)
  await expect(fleet.getDispatch('../../fleet/tokens')).rejects.toMatchObject({
    code: 'not_found',
    status: 404,
  })
  await expect(fleet.dispatch({ ...request, tasks: [{}] })).rejects.toMatchObject({
    fields: [{ field: 'tasks[0].prompt' }],
  })

  const { data: rows } = Papa.parse((await project.cli('usage', '--csv', '--since', '1h')).stdout.trim(), {
    header: true,
  })
  expect(rows).toMatchObject([
    { lane: 'test-lane', childId: child.id, inputTokens: '100', costUsd: '0.000110000' },
  ])
  expect((await project.cli('usage', '--csv', '--since', '0m')).stdout.trim().split('\n')).toHaveLength(1)
})

it('exports as text what a spreadsheet would run', () => {
  const names = ['=1+1', '+a', '-b\nc', '@SUM(A1)', 'plain, "quoted"']
  const { data } = Papa.parse(toLedgerCsv(names.map((servedModel) => ({ servedModel }))), { header: true })
  expect(data.map(({ servedModel }) => servedModel)).toEqual([
    ...names.slice(0, 4).map((name) => `'${name}`),
    names[4],
  ])
})

it('refuses a body that is nested too deeply, before any provider sees it', async () => {
  const body = `{"model": "${MODEL}", "messages": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`
  const response = await fetch(`${project.api.url}/v1/chat/completions`, { method: 'POST', headers, body })
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    'The body is nested more than 200 levels deep.',
  ])
})

it('refuses one stream too many, and takes it once another has closed', async () => {
  const { id } = await (
    await fetch(`${project.api.url}/chat/conversations`, { method: 'POST', headers })
  ).json()
  const streams = []
  onTestFinished(() => {
    for (const stream of streams) stream.destroy()
  })
  const open = () =>
    new Promise((resolve, reject) => {
      get(`${project.api.url}/chat/conversations/${id}/events`, { headers }, (stream) => {
        streams.push(stream.on('error', () => {}).resume())
        resolve(stream.statusCode)
      }).on('error', reject)
    })
  for (let n = 0; n < MAX_STREAMS; n += 100) {
    expect(await Promise.all(Array.from({ length: 100 }, open))).toEqual(Array(100).fill(200))
  }
  expect(await open()).toBe(429)
  streams[0].destroy()
  await until(async () => (await open()) === 200)
})

it('opens a stream again that has gone silent', async () => {
  const lastIds = []
  const server = createServer((incoming, outgoing) => {
    if (lastIds.push(incoming.headers['last-event-id']) > 1) outgoing.writeHead(204).end()
    else outgoing.writeHead(200).write('id: 7\ndata: {}\n\n')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const client = new Client(`http://127.0.0.1:${server.address().port}`, TOKEN)
  await client.events('/events', () => {}, new AbortController().signal)
  expect(lastIds).toEqual(['0', '7'])
})

it('asks again, with the same key, when an answer breaks off, and names one of another shape', async () => {
  const keys = []
  const server = createServer((incoming, outgoing) => {
    if (keys.push(incoming.headers['idempotency-key']) > 1) outgoing.end('{"id": 1}')
    else outgoing.writeHead(200).write('{"i', () => outgoing.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const other = new Oxfleet({ url: `http://127.0.0.1:${server.address().port}`, token: TOKEN })
  await expect(other.dispatch({}, { idempotencyKey: 'a' })).rejects.toMatchObject({ code: 'bad_reply' })
  expect(keys).toEqual(['a', 'a'])
})
