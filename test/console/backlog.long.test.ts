import { describe, expect, it, onTestFinished } from 'vitest'
import { askModel } from '../support/ask-model.ts'
import { chromiumPath, findViolations, launch, openTab } from '../support/browser.ts'
import { script, startForgeFleet } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { gate } from '../support/until.ts'

describe.skipIf(!chromiumPath)('the console', () => {
  it('takes a goal through its backlog and pull requests to an approved proposal', async () => {
    const [github, browser] = await Promise.all([startGitHub(), launch()])
    const fleet = await startForgeFleet(github)
    onTestFinished(() => browser.close().then(fleet.close).then(github.stop), 60_000)
    const repository = await github.makeRepository({ labels: ['agent'] })
    await repository.addIssue({
      title: 'First <b>one</b>',
      body: script(`${askModel('wait')} > a`),
      labels: ['agent'],
    })
    await repository.addIssue({
      title: 'Second',
      body: `Depends on #1\n${script('touch b')}`,
      labels: ['agent'],
    })
    const release = gate()
    fleet.provider.script = () =>
      release.opened.then(() => ({ text: '[{"title": "Third", "body": "<img src=x>"}]' }))

    const page = await openTab(browser, fleet.api.url, '/chat/goals')
    const click = (name) => page.getByRole('button', { name, exact: true }).click()
    const shows = (text) => page.getByText(text).first().waitFor()
    const isAccessible = async () => expect(await findViolations(page)).toEqual([])
    await click('New goal')
    await page.getByLabel('Repository').fill(repository.url)
    await page.getByLabel('Objective').fill('Have three files')
    await page.getByRole('button', { name: 'Save' }).dblclick()
    await click('Work its backlog')
    expect((await fleet.api.get('/goals')).items).toHaveLength(1)
    await shows('the repository has no label "oxfleet"')
    await page.getByLabel('Labels that').fill('agent')
    await page.getByLabel('Profile').fill('runner')
    await shows('First <b>one</b>')
    await isAccessible()
    await click('Work the backlog')

    await page.locator('[data-state="running"]').waitFor()
    await page.getByRole('link', { name: 'Graph' }).click()
    release.open()
    await page.getByRole('link', { name: /issue-2/ }).waitFor()
    await shows('1 issue proposed')
    await page.getByRole('link', { name: 'Pull requests' }).click()
    expect(await page.getByRole('link', { name: '#4' }).getAttribute('href')).toBe(
      repository.url.replace('.git', '/pull/4'),
    )
    await isAccessible()
    await repository.merge(3, 'squash')
    await shows('merged')

    await page.getByRole('link', { name: 'See the proposals' }).click()
    await shows('<img src=x>')
    await isAccessible()
    await click('Edit')
    await page.getByLabel('Title').fill('The third')
    await click('Save')
    await page
      .getByRole('article', { name: 'The third' })
      .getByRole('button', { name: 'Make the issue' })
      .click()
    await page.getByRole('link', { name: '#5' }).waitFor()
    expect(await repository.issue(5)).toMatchObject({ title: 'The third', labels: ['agent'] })

    await repository.onPush('case $ref in refs/heads/*) echo "No pushes on Fridays" >&2; exit 1;; esac')
    const { dispatch } = await fleet.api.run({
      repository: repository.url,
      tasks: [{ prompt: script('touch c'), profile: 'runner' }],
    })
    await page.goto(`${fleet.api.url}/chat/d/${dispatch.id}/pulls`)
    await shows('No pushes on Fridays')
    expect(page.faults).toEqual([])
  })
})
