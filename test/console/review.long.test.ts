import { createServer } from 'node:http'
import { afterAll, afterEach, describe, expect, it } from 'vitest'
import { hangUp, listen } from '../../shared/http/server.ts'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { chromiumPath, findViolations, launch, openTab } from '../support/browser.ts'
import { callTool } from '../support/delegate.ts'
import { FILES, planAndWork } from '../support/planner.ts'
import { startFleet } from '../support/project.ts'
import { until } from '../support/until.ts'

describe.skipIf(!chromiumPath)('from a sentence to the morning, in the console', async () => {
  if (!chromiumPath) return void it('needs Chromium')
  const files = { ...FILES, 'old.txt': 'Old words\n', 'gone.txt': 'Going\n' }
  const [fleet, browser] = await Promise.all([startFleet({ files }), launch()])
  const { api, provider, repo } = fleet
  let page
  afterAll(() => browser.close().then(fleet.close))
  afterEach(async () => {
    await page.context().close()
    expect(page.faults).toEqual([])
  })

  const open = async (path) => {
    page = await openTab(browser, api.url, path)
    page.setDefaultTimeout(120_000)
  }
  const click = (name, role = 'button') => page.getByRole(role, { name, exact: true }).click()
  const shows = (text) => page.getByText(text).first().waitFor()
  const press = (key) => page.keyboard.press(key)
  const entry = (name) => page.getByRole('article', { name, exact: true })
  const isAccessible = async () => expect(await findViolations(page)).toEqual([])
  const report = () => api.get('/fleet/report')

  it('plans with the code in view, dispatches, lands, and tells the model how it went', async () => {
    provider.script = planAndWork
    await open('/chat')
    await click('Draft a plan')
    await page.getByLabel('Objective').fill('Add more greetings')
    await page.getByLabel('Repository').fill(repo.path)
    await click('Read the code and plan')
    await click('Review this plan', 'link')
    await page.getByRole('group', { name: 'Dependency graph' }).getByText('after bye, thanks').waitFor()
    await isAccessible()
    expect(repo.branches()).toEqual([])
    await click('Dispatch 3 tasks')
    await shows('3 of 3')
    await until(async () => (await report()).ready.length === 3)
    await click('Report', 'link')
    await page.locator('.lines .token.keyword').first().waitFor()
    await isAccessible()
    await press('L')
    await press('Enter')
    await shows('3 results have passed')
    await click('Update the checkout')
    await shows('Nothing waits for you')
    await until(
      () => repo.git('ls-tree', '--name-only', 'main:src') === 'bye.js\nhello.js\nindex.js\nthanks.js',
    )

    provider.script = () => ({ text: 'It went well.' })
    await click('Plan: Add more greetings', 'link')
    await page.getByLabel('Message the model').fill('How did it go?')
    await page.getByRole('button', { name: 'Send' }).dblclick()
    await shows('It went well.')
    expect(provider.requests.at(-1).users.at(-1)).toMatch(
      /Add bye \(completed.*I wrote bye\..*How did it go\?$/s,
    )

    provider.script = () => ({ status: 400, message: 'Out of order' })
    await click('Retry')
    await shows('Out of order')
    expect(await page.getByText('It went well.').isVisible()).toBe(true)
    provider.script = () => ({ text: 'Yes.' })
    await page.getByLabel('Message the model').fill('Really?')
    await press('Enter')
    await shows('Yes.')
    expect(provider.requests.at(-1).body.messages[1].content).toBe('It went well.')
  })

  it('finds things again, and renames and archives them', async () => {
    await open('/chat')
    await click('Plan: Add more greetings', 'link')
    await click('Rename')
    await page.getByLabel('Name', { exact: true }).fill('Größe 100%')
    await press('Enter')
    await click('Archive')
    await click('Find', 'link')
    await page.getByRole('region', { name: 'Archived conversations' }).getByText('Größe 100%').waitFor()
    await page.getByRole('row', { name: /3 tasks on repo completed/ }).waitFor()
    await isAccessible()
    for (const [words, row] of [
      ['REALLY 0%', /Größe 100% conversation/],
      ['src/thanks.js', /Add thanks task/],
    ]) {
      await page.getByLabel('Search').fill(words)
      await page.getByRole('row', { name: row }).waitFor()
    }
    const [first] = [await api.post('/chat/conversations', {}), await api.post('/chat/conversations', {})]
    await api.post(`/chat/conversations/${first.id}/messages`, { content: 'Up' })
    expect((await api.get('/chat/conversations')).items.map(({ title }) => title)).toEqual(['Up', null])
  })

  it('deals with twenty results from the keyboard, without leaving Report', async () => {
    repo.git('switch', '--detach')
    const odd = `mkdir 'a b'; echo c > 'a b/c.txt'; echo é > café.txt; git mv old.txt new.txt; rm gone.txt`
    const tasks = [
      sh('odd', `[ -f café.txt ] && { touch again; exit; }; ${odd}`, { title: 'Odd', validate: [] }),
      sh('bad', 'exit 1', { title: 'Bad' }),
      ...Array.from({ length: 18 }, (_, n) => sh(`t${n}`, `echo ${n} > t${n}`, { title: `Task ${n}` })),
    ]
    await api.run({ tasks, baseRef: 'main', validate: ['true'], concurrency: 8, costCeilingUsd: 1 })
    await open('/chat/report')
    async function decide(key, title) {
      await page.locator(`[data-chosen=true][aria-label="${title}"]`).waitFor()
      await press(key)
      await press('Control+Enter')
      await entry(title).waitFor({ state: 'detached' })
    }
    await decide('d', 'Bad')
    await entry('Odd').getByText('not validated').first().waitFor()
    const names = entry('Odd').locator('summary')
    await names.nth(3).waitFor()
    expect((await names.allInnerTexts()).map((text) => text.replace(/\s+/g, ' '))).toEqual([
      'a b/c.txt added +1 −0',
      'café.txt added +1 −0',
      'gone.txt deleted +0 −1',
      'old.txt → new.txt renamed +0 −0',
    ])
    await page.locator('.lines').first().waitFor()
    for (const key of ['c', 'ArrowDown', 'Enter']) await press(key)
    await page.keyboard.type('Call it d, like all the rest')
    await press('Escape')
    const [sent] = await Promise.all([page.waitForRequest('**/retry'), decide('s', 'Odd')])
    await entry('Odd').waitFor()
    expect(sent.postDataJSON().message).toMatch(
      /In a b\/c\.txt, at line 1:\n.*\nc\n.*\nCall it d, like all the rest/,
    )

    await decide('d', 'Task 0')
    await press('j')
    await decide('l', 'Task 2')
    await click('3 days')
    await click('See how it went', 'link')
    await page.goBack()
    await page.locator('[data-chosen=true][aria-label="Task 3"]').waitFor()
    await page.getByRole('button', { name: '3 days', pressed: true }).waitFor()
    await page.locator('.lines').waitFor()
    for (const key of ['c', 'Enter', 'x', 'Escape', 'L']) await press(key)
    await shows('Land 16 results?')
    await press('Enter')
    await entry('Task 4').waitFor({ state: 'detached' })
    await decide('l', 'Task 3')
    await shows('Nothing waits for you')
    await until(async () => (await api.get('/fleet/landings')).items.length === 0)
    expect(repo.git('ls-tree', '--name-only', 'main').match(/^t\d+$/gm)).toHaveLength(17)
  })

  it('keeps a draft and its goal, and refuses what is not there', async () => {
    expect((await api.request('POST', '/goals', { repository: '/no/such', objective: 'x' })).status).toBe(422)
    const goal = await api.post('/goals', { repository: repo.path, objective: 'Be brief' })
    await open('/chat/goals')
    await click('Work its backlog')
    await click('A task list')
    const tasks = page.getByLabel('Tasks')
    await tasks.fill('Mine')
    const upload = (name, text) =>
      page.locator('[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })
    for (const [name, text, cause] of [
      ['a.csv', 'Title,Status\n', 'must hold at least one task'],
      ['b.yaml', 'tasks:\n  - prompt: [a', 'b.yaml:'],
      ['c.csv', 'Clave,Resumen\n1,Uno', 'Its first row has: Clave, Resumen'],
    ]) {
      await upload(name, text)
      await shows(cause)
    }
    await page.getByLabel('Which column').fill('title=Resumen')
    await Promise.all([page.waitForEvent('dialog').then((question) => question.dismiss()), press('Enter')])
    expect(await tasks.inputValue()).toBe('Mine')

    for (const [text, title] of [
      ['Issue Type,Summary,Status\nBug,Old,Done\nBug,From CSV,', 'From CSV'],
      ['| Task | Status |\n|-|-|\n| Old | done |\n| From a table | |', 'From a table'],
      ['☑ Old\n☐ From boxes', 'From boxes'],
      ['```\n- From a fence\n```', 'From a fence'],
      ['- title: From YAML', 'From YAML'],
    ]) {
      await tasks.fill(text)
      const items = page.getByRole('group', { name: 'Order' }).locator('li span')
      await until(async () => (await items.allInnerTexts()).join() === title)
    }
    await tasks.fill('- { prompt: a, dependsOn: b }')
    await shows('Task 1, depends on: there is no task "b"')
    await tasks.fill(JSON.stringify([sh('held', 'sleep 1000', { title: 'Held' })]))
    await page.getByLabel('Base').fill('later')
    await shows('Base: there is no branch, tag or commit "later"')
    expect(await page.getByRole('button', { name: 'Dispatch 1 task' }).isDisabled()).toBe(true)
    repo.git('branch', 'later')
    await click('Try again')
    await click('Dispatch 1 task')
    await click('Cancel')
    await click('Cancel it')
    expect((await api.finished(page.url().split('/').at(-1))).dispatch.goalId).toBe(goal.id)
    await click('Report', 'link')
    await page.getByRole('region', { name: 'Cancelled' }).getByText('Held').waitFor()
    await click('Goals', 'link')
    await click('Archive')
    await shows('No goals yet')
  })

  it('gives another local server nothing, and stays signed in for its links', async () => {
    await open('/chat')
    const heard = []
    const other = createServer(({ headers }, response) => {
      heard.push(headers.cookie, headers.authorization)
      response.setHeader('content-type', 'text/html').end(`<a href="${api.url}/chat/goals">Go</a>`)
    })
    const tab = await page.context().newPage()
    await tab.goto(await listen(other))
    expect([heard.filter(Boolean), await tab.evaluate('localStorage.length')]).toEqual([[], 0])
    await tab.getByRole('link').click()
    await tab.getByRole('button', { name: 'New goal' }).waitFor()
    await hangUp(other)
  })

  it('files an answer under its own question, and offers no steering once the work is done', async () => {
    const ask = (n) =>
      `[ -f ${n} ] || { touch ${n}; ${callTool('ask', { question: `Question ${n}?` })}; exit; }`
    const { id } = await api.dispatch({ acceptance: 'manual', tasks: [sh('asks', `${ask(1)}; ${ask(2)}`)] })
    const [child] = await api.children(id)
    const path = `/chat/children/${child.id}`
    await open(`/chat/child/${child.id}`)
    await page.getByLabel('Your answer').fill('For the first')
    await api.post(`${path}/answer`, { content: 'Somebody else' })
    await shows(/^Question 2\?$/)
    expect(await page.getByLabel('Your answer').inputValue()).toBe('')
    await expect(api.post(`${path}/answer`, { content: 'Late', question: 'Question 1?' })).rejects.toThrow(
      'question_changed',
    )
    await api.post(`/chat/dispatches/${id}/cancel`)

    provider.script = ({ turn }) =>
      turn === 1 ? { calls: [['bash', { command: 'touch made; exit 1' }]] } : { text: 'Made.' }
    const [other] = await api.children(
      (await api.dispatch({ acceptance: 'manual', tasks: [{ prompt: 'Make it' }] })).id,
    )
    await page.goto(`${api.url}/chat/child/${other.id}`)
    await shows('Its work is not validated')
    await page.locator('summary', { hasText: 'exit code 1' }).getByRole('img', { name: 'error' }).waitFor()
    expect(await page.getByLabel('Steer the harness').count()).toBe(0)
    await expect(api.post(`/chat/children/${other.id}/messages`, { content: 'More' })).rejects.toThrow(
      'not_steerable',
    )
  })

  it("raises a task's own ceiling, says until when the day's holds, and plots true rates", async () => {
    provider.script = () => ({ text: 'Yes' })
    const dear = (id, more) => sh(id, `${askModel('hi')} > ${id}`, more)
    const { child } = await api.run({ tasks: [dear('poor', { costCeilingUsd: 0.00001 })] })
    await open(`/chat/child/${child.id}`)
    await click('Retry')
    await page.getByLabel("The task's new ceiling").fill('1')
    await click('Continue it')
    await page.locator('[data-state="completed"]').waitFor()

    const steps = Array.from({ length: 60 }, (_, n) => ({
      at: new Date(n * 5000),
      served: n % 12 ? 0 : 6,
      failed: 0,
      budgetPerMinute: 6,
    }))
    await page.route('**/fleet/throughput*', (route) =>
      route.fulfill({ json: { stepSeconds: 5, lanes: [{ lane: 'test-lane', steps }] } }),
    )
    await click('Fleet', 'link')
    await shows('0 to 6 a minute')

    const { used } = (await api.get('/fleet/quota')).items.find(({ resource }) => resource === 'daily_cost')
    await fleet.configure({ budgets: { dailyCostUsd: used } })
    await until(async () => (await api.get('/fleet/quota')).items.some(({ limit }) => limit === used))
    await api.dispatch({ tasks: [dear('late')] })
    await click('Report', 'link')
    await shows(/1 task waits until .*12:00:00/)
    await shows('0 under way, 1 blocked')
  })
})
