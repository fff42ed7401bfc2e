import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { onForge } from '../support/forges/fleet.ts'
import { giteaPath, startGitea } from '../support/forges/gitea.ts'
import { startGitHub } from '../support/forges/github.ts'
import { makeProject } from '../support/project.ts'
import { until } from '../support/until.ts'
import { claiming, FILES, listing, plain, VALIDATE } from './workload.ts'

for (const [name, start, isThere] of [
  ['Gitea', startGitea, giteaPath],
  ['a stand-in for GitHub', startGitHub, true],
]) {
  describe.skipIf(!isThere)(`landing on ${name}`, () => {
    let forge, fleet, api, approved
    beforeAll(async () => {
      forge = await start()
      approved = await forge.makeRepository({ files: FILES })
      const repositories = [{ url: approved.url, land: { when: 'approved' } }]
      fleet = await (await makeProject(onForge(forge, { repositories, settings: { writeLimits: [] } }))).up()
      ;({ api } = fleet)
    })
    afterAll(async () => {
      await fleet?.close()
      await forge?.stop()
      expect(forge.faults).toEqual([])
    })

    async function work(tasks, given = undefined) {
      const repository = given ?? (await forge.makeRepository({ files: FILES }))
      return { repository, ...(await api.run({ repository: repository.url, validate: VALIDATE, tasks })) }
    }
    const receiptOf = ({ id }) => api.get(`/chat/children/${id}`)
    const landingWhen = (child, state, reason = '') =>
      until(
        async () => {
          const { landing } = await receiptOf(child)
          return landing?.state === state && (landing.reason ?? '').includes(reason)
        },
        { timeoutMs: 90_000 },
      )

    it('merges a stack, a conflict and a break through the forge, by one command', async () => {
      const tasks = [
        listing('a', 'one'),
        listing('b', 'one'),
        claiming('c', 'x'),
        claiming('d', 'x'),
        plain('e', { dependsOn: ['a'] }),
      ]
      const { repository, dispatch, children } = await work(tasks)
      const { code, stdout } = await fleet.cli('land', dispatch.id)
      expect(code, stdout).toBe(0)
      expect(await repository.git('rev-list', '--count', 'origin/main')).toBe('6')
      expect((await repository.read('main', 'lists/one')).split('\n').sort()).toEqual(['a', 'b'])
      await until(async () =>
        (await Promise.all(children.map(receiptOf))).every(
          ({ publication }) => publication.pullRequest.state === 'merged',
        ),
      )
      await fleet.cli('clean', '--repo', repository.url)
      expect(await repository.git('ls-remote', '--heads', 'origin')).toMatch(/^\w+\trefs\/heads\/main$/)
    })

    it('takes main through no files that fail, though the next result would mend them', async () => {
      const repository = await forge.makeRepository({ files: FILES })
      const { dispatch } = await api.run({
        repository: repository.url,
        validate: ['test ! -f breaks -o ! -f theirs -o -f mends'],
        tasks: [sh('breaks', 'touch breaks'), sh('mends', 'touch mends')],
      })
      await repository.push('main', { theirs: 'theirs' })
      const { stdout } = await fleet.cli('land', dispatch.id)
      const files = await repository.files('main')
      const order = await repository.git('log', '--reverse', '--format=', '--name-only', 'origin/main')
      expect(files, stdout).toContain('mends')
      expect(order).not.toMatch(/breaks[\s\S]*mends/)
    })

    it('waits for a pending check, and for the review that a protection requires', async () => {
      const { repository, child } = await work([plain('a')])
      await repository.requireApproval()
      await repository.setCheck(child.result.commit, 'ci', 'pending', 'Running')
      await api.post(`/chat/children/${child.id}/land`)
      await landingWhen(child, 'waiting', 'checks')
      await repository.setCheck(child.result.commit, 'ci', 'success', 'Passed')
      await landingWhen(child, 'held', 'protection')
      expect(await repository.files('main')).not.toContain('names/a')
      await repository.review(child.publication.pullRequest.number, { event: 'APPROVE', body: 'Good' })
      await landingWhen(child, 'landed')
      expect(await repository.files('main')).toContain('names/a')
    })

    it("lands by the repository's own rule, once somebody who can write has approved", async () => {
      const { child } = await work([plain('a')], approved)
      const { number } = child.publication.pullRequest
      await approved.review(number, { event: 'APPROVE', body: 'Fine', as: 'stranger' })
      await landingWhen(child, 'held', 'approval')
      await approved.review(number, { event: 'APPROVE', body: 'Good' })
      await landingWhen(child, 'landed')
    })

    it('follows up on a pull request that comes to conflict, and closes one that is discarded', async () => {
      const { repository, by } = await work([listing('a', 'one'), plain('b')])
      await repository.push('main', { 'lists/one': 'theirs\n' })
      await until(async () => (await repository.read(by.a.result.branch, 'lists/one')) === 'a\ntheirs', {
        timeoutMs: 90_000,
      })
      expect((await receiptOf(by.a)).landing).toBeNull()
      await fleet.cli('discard', by.b.id)
      await until(async () => (await receiptOf(by.b)).publication.pullRequest.state === 'closed')
    })

    if (start !== startGitHub) return
    it("hands work to the forge's own queue where the branch requires one", async () => {
      const { repository, child } = await work([plain('a')])
      repository.stored.rules.mergeQueue = true
      await api.post(`/chat/children/${child.id}/land`)
      await landingWhen(child, 'waiting', 'own queue')
      await repository.merge(child.publication.pullRequest.number, 'squash')
      await landingWhen(child, 'landed')
      expect(forge.enqueued).toEqual([{ id: expect.stringMatching(/^PR_/), head: child.result.commit }])
    })
  })
}
