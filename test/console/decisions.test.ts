import { describe, expect, it, onTestFinished } from 'vitest'
import { sh } from '../support/api.ts'
import { chromiumPath, findViolations, launch, openTab } from '../support/browser.ts'
import { callTool } from '../support/delegate.ts'
import { startFleet } from '../support/project.ts'

describe.skipIf(!chromiumPath)('the console', () => {
  it("takes a goal's policy, and from the report an answer, an approval and an acceptance", async () => {
    const [fleet, browser] = await Promise.all([
      startFleet({ config: { pools: [{ name: 'local', kind: 'local', slots: 15 }] } }),
      launch(),
    ])
    onTestFinished(() => Promise.all([browser.close(), fleet.close()]), 60_000)
    const { api, repo } = fleet
    const goal = await api.post('/goals', { repository: repo.path, objective: 'Be quick' })
    const page = await openTab(browser, api.url, '/chat/goals')
    const click = (name, role = 'button') => page.getByRole(role, { name, exact: true }).click()
    await click('Policy')
    await page.getByLabel('Children at once').fill('20')
    await page.getByRole('button', { name: 'Preview' }).dblclick()
    await page.getByText('The hosts have 15 slots.').waitFor()
    expect([await findViolations(page), (await api.get(`/goals/${goal.id}`)).policy.maxChildren]).toEqual([
      [],
      null,
    ])
    await click('Apply')
    await page.getByText('Children at once: 20').waitFor()

    const ask = callTool('ask', { question: 'Is <b>this</b> right?' })
    const tasks = [
      sh('asks', `[ -f asked ] || ${ask}; touch asked`, { title: 'Asks' }),
      sh('ships', 'touch shipped', { title: 'Ships', action: 'production' }),
    ]
    const { id } = await api.dispatch({ acceptance: 'manual', tasks })
    await click('Report', 'link')
    await page.getByText('Is <b>this</b> right?').waitFor()
    const open = async (title) => {
      await page.getByRole('article', { name: title }).getByRole('button').first().click()
      await click('See how it went', 'link')
    }
    expect(await findViolations(page)).toEqual([])
    await open('Asks')
    await page.getByLabel('Your answer').fill('Yes')
    await page.keyboard.press('Enter')
    await page.getByText('Its work is not validated, and waits').waitFor()
    for (const name of ['Accept', 'Accept it']) await click(name)
    await page.getByText('kept to its terms, and was accepted by').waitFor()
    await page.goto(`${api.url}/chat/report`)
    await open('Ships')
    for (const name of ['Approve', 'Approve it', 'Accept', 'Accept it']) await click(name)
    expect((await api.finished(id)).dispatch.state).toBe('completed')

    const first = page.url()
    await click('Send back')
    await page.getByLabel('What it should do differently').fill('Again')
    await click('Send it back')
    await page.waitForURL(/\/chat\/d\//)
    await page.goto(first)
    await click('Open its continuation', 'link')
    await page.getByRole('button', { name: 'Approve', exact: true }).waitFor()
    await click('Theme: dark')
    expect([
      await page.locator('[aria-label="Theme: dark"][aria-pressed=true]').count(),
      page.faults,
    ]).toEqual([2, []])
  })
})
