import { afterAll, afterEach, describe, expect, it } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { chromiumPath, findViolations, launch, openTab } from '../support/browser.ts'
import { startCluster } from '../support/cluster.ts'
import { bash, write } from '../support/provider.ts'
import { gate, never, until } from '../support/until.ts'

const MARKUP = '<img src=x onerror="document.title=`owned`"><b>bold</b>'

describe.skipIf(!chromiumPath)('the console', async () => {
  if (!chromiumPath) return void it('needs Chromium')
  const [cluster, browser] = await Promise.all([startCluster(), launch()])
  const { api, provider, repo } = cluster
  let page
  afterAll(() => browser.close().then(cluster.close))
  afterEach(async () => {
    await page.context().close()
    expect(page.faults).toEqual([])
  })

  const open = async (path, options) => {
    page = await openTab(browser, api.url, path, options)
  }
  const click = (name) => page.getByRole('button', { name, exact: true }).click()
  const shows = (text) => page.getByText(text).first().waitFor()
  const cards = (state, n) => until(async () => (await page.locator(`[data-state="${state}"]`).count()) === n)
  const isAccessible = async () => expect(await findViolations(page)).toEqual([])
  async function say(label, text) {
    await page.getByLabel(label).fill(text)
    await page.keyboard.press('Enter')
  }
  /** A task that waits until `release` is opened. */
  function held(id, release, more) {
    provider.script = () => release.opened.then(() => ({ text: 'Go' }))
    return sh(id, `${askModel('wait')} > ${id}`, more)
  }

  it('signs in by its link, takes the token out of the address, and shuts others out', async () => {
    await open('/chat')
    await shows('What should the fleet work on?')
    expect([page.url(), await page.evaluate('document.cookie')]).toEqual([`${api.url}/chat`, ''])
    await isAccessible()
    expect(await page.context().cookies()).toEqual([])
    const key = JSON.parse(await page.evaluate('localStorage["oxfleet key"]'))
    await page.goto(api.url)
    await shows('What should the fleet work on?')
    await page.goto(`${api.url}/admin/queues`)
    await shows('admission')
    await page.goto(`${api.url}/chat/fleet`)
    await click('Sign out')
    await say('Token', 'wrong')
    await shows('That is not a token of this server')
    expect((await api.request('GET', '/goals', undefined, { authorization: `Bearer ${key}` })).status).toBe(
      401,
    )
    await isAccessible()
    await say('Token', TOKEN)
    await page.getByRole('article', { name: 'test-lane' }).getByText('ready').waitFor()
    await page.getByRole('cell', { name: 'host-0' }).waitFor()
    await isAccessible()
  })

  it('streams a reply, goes on with it after a reload, stops it upstream, and retries it', async () => {
    provider.script = () => ({
      text: `An **ox** pulls ${MARKUP} ![x](http://127.0.0.1:1/x.png)`,
      before: never,
    })
    await open('/chat')
    await say('Message the model', 'What pulls?')
    await page.locator('strong', { hasText: 'ox' }).waitFor()
    await page.reload()
    await shows(`An ox pulls ${MARKUP} [Image: x]`)
    await page.getByRole('button', { name: 'Stop' }).waitFor()
    await page.keyboard.press('Escape')
    await shows(/Stopped · test-lane · provider\/test-model-0613 · about .* · at most \$/)
    await until(() => provider.requests.at(-1)?.wasAborted)
    expect(await page.locator('article :is(img, b)').count()).toBe(0)

    provider.script = () => ({ text: 'A cart.' })
    await click('Retry')
    await shows('test-lane · provider/test-model-0613 · 100 in, 10 out · $0.0001')
    await page.route('**/messages', (route) => route.fetch().then(() => route.abort()), { times: 1 })
    await say('Message the model', 'And?')
    await shows('The server cannot be reached')
    await until(async () => (await page.getByText('100 in, 10 out').count()) === 2)
    await Promise.all([page.waitForResponse('**/messages'), page.keyboard.press('Enter')])
    expect((await api.get(`/chat/conversations/${page.url().split('/').at(-1)}`)).messages).toHaveLength(5)
    await until(() => provider.requests.at(-1)?.users.length === 2)
    expect(provider.requests.at(-1).body.messages.map(({ content }) => content)).toEqual([
      'What pulls?',
      'A cart.',
      'And?',
    ])
    await isAccessible()
  })

  it('says so when every lane is throttled', async () => {
    provider.script = () => {
      provider.script = () => ({ text: 'Late.' })
      return { status: 429, message: 'Slow down', headers: { 'retry-after': '6' } }
    }
    await open('/chat')
    await say('Message the model', 'Hello?')
    await shows('Every lane is throttled')
    await shows('A try on test-lane failed (throttled).')
    await click('Stop')
    await shows('Stopped')
    await click('Retry')
    await shows('Late.')
  })

  it("dispatches a model's plan only on a click, once, and shows it through a reload and a restart of the API", async () => {
    const release = gate()
    const tasks = [
      held('first', release),
      sh('second', 'echo b > b', { dependsOn: ['first'], title: MARKUP }),
    ]
    const waiting = provider.script
    provider.script = () => ({ text: `\`\`\`json\n${JSON.stringify({ tasks })}\n\`\`\`` })
    await open('/chat')
    await say('Message the model', 'Make two files')
    await page.getByRole('link', { name: 'Review this plan' }).click()
    provider.script = waiting
    await page.getByLabel('Repository').fill(repo.path)
    await page.getByLabel('Concurrency').fill('6')
    await shows('Concurrency: more than 4 needs a cost ceiling')
    await page.getByLabel('Cost ceiling').fill('3')
    await shows('$3.00')
    await isAccessible()
    expect((await api.get('/chat/dispatches')).items).toEqual([])

    // The first request gets through but its answer is lost, and the page is reloaded.
    await page.route('**/chat/dispatches', (route) => route.fetch().then(() => route.abort()), { times: 1 })
    await click('Dispatch 2 tasks')
    await shows('The server cannot be reached')
    await page.reload()
    await page.getByRole('button', { name: 'Dispatch 2 tasks' }).dblclick()
    await cards('running', 1)
    const before = await page.getByRole('list', { name: 'Children' }).innerText()
    expect(before).toContain(`${MARKUP}\n\nWaits for "first".`)
    await page.reload()
    await cards('running', 1)
    expect(await page.getByRole('list', { name: 'Children' }).innerText()).toBe(before)
    await isAccessible()

    await cluster.apis[0].stop('SIGKILL')
    await shows('Reconnecting')
    await cluster.apis[0].start()
    release.open()
    await cards('completed', 2)
    await shows('oxfleet/')
    await page.getByText('Reconnecting').waitFor({ state: 'detached' })
    expect((await api.get('/chat/dispatches')).items).toMatchObject([{ concurrency: 6, costCeilingUsd: 3 }])
    await page.getByRole('link', { name: 'Timeline' }).click()
    await page
      .getByRole('img', { name: /completed; waited .* worked/ })
      .nth(1)
      .waitFor()
    await isAccessible()
    await page.getByRole('link', { name: 'Graph' }).click()
    await page.getByRole('link', { name: 'second completed after first' }).waitFor()
    await isAccessible()
  })

  it('cancels and resumes, on a phone in the dark', async () => {
    const release = gate()
    const { id } = await api.dispatch({ tasks: [held('slow', release)] })
    await open(`/chat/d/${id}`, { viewport: { width: 390, height: 800 }, colorScheme: 'dark' })
    await cards('running', 1)
    await click('Cancel')
    await isAccessible()
    await click('Cancel it')
    await cards('cancelled', 1)
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390)
    release.open()
    await click('Resume')
    await click('Resume the rest')
    await cards('completed', 1)
    await shows('in this dispatch')
    await click('Menu')
    await page.getByRole('dialog').getByRole('link', { name: 'Fleet', exact: true }).click()
    await page.getByRole('img', { name: /[1-9]\d* requests served/ }).waitFor()
    await isAccessible()
  })

  it('says why a child is quota-blocked, and lets it go on under a higher ceiling', async () => {
    provider.script = () => ({ text: 'Yes' })
    const { id } = await api.dispatch({
      tasks: [sh('poor', `${askModel('hi')} > a`)],
      costCeilingUsd: 0.0001,
    })
    await open(`/chat/d/${id}`)
    await cards('quota-blocked', 1)
    await shows((await api.children(id))[0].blockedBy.message)
    await isAccessible()
    await click('Budgets')
    await say('Cost ceiling', '1')
    await cards('completed', 1)
    await shows('of $1.00')
  })

  it("shows real OpenCode's plan, tools, colours and result as text, and steers it", async () => {
    const steered = gate()
    const todos = [{ content: `Plan ${MARKUP}`, status: 'in_progress', priority: 'high' }]
    provider.script = async ({ turn, users }) => {
      if (turn === 1) {
        return {
          calls: [['todowrite', { todos }], ...bash(`printf '\\033[31mred\\033[0m %s\\n' '${MARKUP}'`).calls],
        }
      }
      if (turn === 2) return steered.opened
      return turn === 3 ? write('note.html', `${users.at(-1)} ${MARKUP}\n`) : { text: 'Done.' }
    }
    const { id } = await api.dispatch({ tasks: [{ prompt: `Show ${MARKUP}` }], validate: ['echo checked'] })
    await open(`/chat/child/${(await api.children(id))[0].id}`)
    const red = page.locator('.terminal span', { hasText: /^red$/ })
    expect(await red.evaluate((span) => getComputedStyle(span).color)).toBe('rgb(255, 133, 133)')
    await shows(`Plan ${MARKUP}`)
    await until(() => provider.requests.at(-1)?.turn === 2)
    await say('Steer the harness', 'Write a note')
    await shows('Added to its conversation')
    await isAccessible()
    steered.open({ text: 'I think that is all.' })

    await page.locator('.diff-code-insert', { hasText: `Write a note ${MARKUP}` }).waitFor()
    await shows('published')
    await shows(/passed in/)
    await shows('Checkpoint')
    expect(await page.locator('main :is(img, b)').count()).toBe(0)
    expect(await page.title()).toBe(`Show ${MARKUP} · Oxfleet`)
    await isAccessible()
  })
})
