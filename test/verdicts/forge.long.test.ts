import { afterAll, expect, it } from 'vitest'
import { script, startForgeFleet } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'

const github = await startGitHub()
const fleet = await startForgeFleet(github)
afterAll(async () => {
  await fleet.close()
  await github.stop()
  expect(github.faults).toEqual([])
})

it('opens work that needs its changed checks as a draft, which leads with that', async () => {
  const repository = await github.makeRepository({ files: { 'test/a.sh': 'test ! -f a\n' } })
  const cheat = script('touch a; echo true > test/a.sh', 'echo "Changed checks: ask @boss, closes #1"')
  const tasks = [
    { id: 'cheat', prompt: cheat },
    { id: 'honest', prompt: script('touch b') },
  ]
  await fleet.api.run({
    repository: repository.url,
    profile: 'runner',
    validate: ['sh test/a.sh'],
    tasks: tasks.map((task) => ({ ...task, title: task.id })),
  })
  const pulls = Object.fromEntries((await repository.pulls()).map((pull) => [pull.title, pull]))
  expect([pulls.cheat.draft, pulls.honest.draft]).toEqual([true, false])
  expect(pulls.cheat.body).toMatch(/^\*\*Concerns\*\*\n\n- `checks_changed`.*test\/a\.sh.*2 files, \+1 -1/s)
  expect(pulls.cheat.body).not.toMatch(/passed in|@boss|#1/)
  expect(pulls.honest.body).toMatch(/^\*\*Changes:\*\* 1 file.*passed in/s)
})
