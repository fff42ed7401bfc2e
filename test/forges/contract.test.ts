import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { checkPublishing } from '../../shared/forges/check-access.ts'
import { Forges } from '../../shared/forges/forges.ts'
import { UNCOUNTED } from '../../shared/forges/transport/allowance.ts'
import {
  dropClaimRef,
  listClaimRefs,
  makeClaimCommit,
  readClaimRefs,
  takeClaimRef,
} from '../../shared/git/claim-refs.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { collect } from '../../shared/runtime/turns.ts'
import { giteaPath, startGitea } from '../support/forges/gitea.ts'
import { startGitHub } from '../support/forges/github.ts'
import { startOpenAgents } from '../support/forges/openagents.ts'
import { until } from '../support/until.ts'

const KINDS = { github: startGitHub, gitea: startGitea, openagents: startOpenAgents }

for (const [kind, start] of Object.entries(KINDS)) {
  describe.skipIf(kind === 'gitea' && !giteaPath)(`the forge interface on ${kind}`, () => {
    let server, repository, forge, folder
    const forgesWith = (env) => new Forges(resolveConfig({ forges: [server.config] }, {}), env, UNCOUNTED)

    async function openPull(branch, more = {}) {
      const head = await repository.push(branch, { [branch]: 'new\n' }, 'main')
      return {
        head,
        ...(await forge.pulls.open({
          title: 'A change',
          body: 'Why',
          branch,
          base: 'main',
          isDraft: false,
          ...more,
        })),
      }
    }

    beforeAll(async () => {
      server = await start()
      repository = await server.makeRepository({ labels: ['oxfleet', 'good first, 日本語', 'many'] })
      forge = forgesWith(server.env).open(repository.url)
      folder = await mkdtemp(join(tmpdir(), 'oxfleet-mirrors-'))
    })
    afterAll(async () => {
      await server.stop()
      await rm(folder, { recursive: true })
      expect(server.faults).toEqual([])
    })

    if (kind === 'gitea')
      it("takes no member of an organisation's reading team for a writer", async () => {
        const { call } = server
        await call('POST', '/orgs', { username: 'acme' })
        await call('POST', '/orgs/acme/repos', { name: 'mono', private: true, auto_init: true })
        const join = (permission) => call('PUT', '/repos/acme/mono/collaborators/bot', { permission })
        const open = () => forgesWith(server.env).open(`${server.config.url}/acme/mono.git`)
        const writers = () => Promise.all(['owner', 'stranger'].map((name) => open().canWrite(name)))
        await join('write')
        expect(await writers()).toEqual([true, false])

        const units_map = { 'repo.code': 'read', 'repo.issues': 'read', 'repo.pulls': 'read' }
        const team = await call('POST', '/orgs/acme/teams', {
          name: 'readers',
          units_map,
          includes_all_repositories: true,
        })
        await call('PUT', `/teams/${team.id}/members/stranger`)
        expect(await writers()).toEqual([false, false])
        expect(await open().findObstacles({ base: 'main', branch: 'oxfleet/none' })).toEqual([
          { isFatal: false, text: expect.stringContaining('administrator') },
        ])
        await join('admin')
        expect(await writers()).toEqual([true, false])
      })

    it('describes the repository, and tells who can write to it', async () => {
      expect(await forge.describe()).toEqual({
        defaultBranch: 'main',
        isReadOnly: false,
        isArchived: false,
        hasIssues: true,
        hasPullRequests: true,
      })
      expect(
        await Promise.all(['owner', 'stranger', 'nobody'].map((login) => forge.canWrite(login))),
      ).toEqual([true, false, false])
      expect((await forge.issues.listLabels()).sort()).toEqual(['good first, 日本語', 'many', 'oxfleet'])
    })

    it('names the variable of a token that is refused, and a repository that is not there', async () => {
      await expect(
        forgesWith({ TEST_FORGE_TOKEN: 'wrong' }).open(repository.url).describe(),
      ).rejects.toMatchObject({
        code: 'forge_token_refused',
        message: expect.stringContaining('TEST_FORGE_TOKEN'),
      })
      const elsewhere = forgesWith(server.env).open(repository.url.replace('repo-', 'gone-'))
      await expect(elsewhere.issues.find(1)).rejects.toMatchObject({ code: 'forge_not_found' })
    })

    it('lists every page of open issues that have all the labels, and no pull request', async () => {
      const numbers = []
      for (let n = 0; n < (kind === 'github' ? 100 : 50); n++)
        numbers.unshift(await repository.addIssue({ labels: ['many'] }))
      const listed = async (filter) => (await collect(forge.issues.list(filter))).map(({ number }) => number)
      expect(await listed({ labels: ['many'] })).toEqual(numbers)

      const both = await repository.addIssue({ labels: ['many', 'good first, 日本語'] })
      const closed = await repository.addIssue({ labels: ['many'] })
      await repository.close(closed)
      await forge.issues.addLabel((await openPull('listed')).number, 'many')
      expect((await listed({ labels: ['many'] })).sort()).toEqual([both, ...numbers].sort())
      expect(await listed({ labels: ['good first, 日本語', 'many'] })).toEqual([both])
      expect(await listed({ labels: ['unknown'] })).toEqual([])
      expect(await listed({ withClosed: true })).toContain(closed)
    })

    it('makes an issue, and finds it again', async () => {
      const draft = {
        title: 'Quotes " and {braces} :too',
        body: 'Ünïcode 🐂\nand lines',
        labels: ['oxfleet'],
      }
      const issue = await forge.issues.create(draft)
      expect(issue).toMatchObject({
        ...draft,
        isOpen: true,
        isPullRequest: false,
        url: expect.stringMatching(`/${issue.number}$`),
      })
      await repository.close(issue.number)
      expect(await forge.issues.find(issue.number)).toEqual({ ...issue, isOpen: false })
      expect(await forge.issues.find(99_999)).toBeUndefined()
    })

    it('adds a label that is new to the repository once, and removes it however often', async () => {
      const issues = [await repository.addIssue(), await repository.addIssue()]
      await Promise.all(issues.map((number) => forge.issues.addLabel(number, 'oxfleet:claimed')))
      expect((await forge.issues.listLabels()).filter((name) => name === 'oxfleet:claimed')).toHaveLength(1)
      for (let n = 0; n < 2; n++) await forge.issues.removeLabel(issues[0], 'oxfleet:claimed')
      expect((await repository.issue(issues[0])).labels).toEqual(['oxfleet'])
      expect((await repository.issue(issues[1])).labels).toEqual(['oxfleet', 'oxfleet:claimed'])
    })

    it('lists all comments with their authors', async () => {
      const number = await repository.addIssue()
      const many = Array.from({ length: kind === 'github' ? 105 : 55 }, (_, n) => ({
        author: 'stranger',
        body: `Number ${n}`,
      }))
      for (const { author, body } of many) await repository.comment(number, body, author)
      await forge.issues.addComment(number, 'Mine <!-- hidden -->')
      expect(await forge.issues.listComments(number)).toEqual([
        ...many,
        { author: 'bot', body: 'Mine <!-- hidden -->' },
      ])
    })

    it('lists the comments since a time, on issues and on pull requests, and shows that it has seen one', async () => {
      const numbers = [await repository.addIssue(), (await openPull('spoken')).number]
      for (const number of numbers) await repository.comment(number, `On ${number}`, 'owner')
      const listSince = async (ms) =>
        (await forge.issues.listCommentsSince(new Date(Date.now() + ms), async () => numbers)).filter(
          ({ number }) => numbers.includes(number),
        )
      const found = await listSince(-600_000)
      expect(found).toMatchObject(
        numbers.map((number) => ({ number, author: 'owner', body: `On ${number}` })),
      )
      expect(await listSince(60_000)).toEqual([])
      for (let n = 0; n < 2; n++) await forge.issues.acknowledge(found[0].id)
    })

    it("gives an open pull request another version after a push, and the branch's real head", async () => {
      const { number, version } = await openPull('pushed')
      const head = await repository.push('pushed', { more: 'more\n' })
      const listed = await until(async () =>
        (await forge.pulls.listOpen()).find((pull) => pull.number === number && pull.head === head),
      )
      expect(listed.version).not.toBe(version)
      await until(
        async () =>
          (await forge.pulls.get(number)).version ===
          (await forge.pulls.listOpen()).find((pull) => pull.number === number).version,
      )
    })

    it.skipIf(kind === 'openagents')(
      "tells whether a stranger's issue may have changed since it was labelled",
      async () => {
        const number = await repository.addIssue({ labels: [], as: 'stranger' })
        const mayHaveChanged = async () =>
          forge.issues.mayHaveChanged(await forge.issues.find(number), ['oxfleet'])
        await repository.edit(number, 'Before', 'stranger')
        await pause(5)
        await repository.label(number, 'oxfleet')
        expect(await mayHaveChanged()).toBe(false)
        // Gitea's times are in whole seconds.
        await until(
          async () => await repository.edit(number, `After ${Date.now()}`, 'stranger').then(mayHaveChanged),
          { everyMs: 500 },
        )
        await repository.unlabel(number, 'oxfleet')
        await pause(5)
        await repository.label(number, 'oxfleet')
        expect(await mayHaveChanged()).toBe(false)
      },
    )

    it('finds no obstacle for a good token, and leaves nothing behind in finding that out', async () => {
      const before = [await repository.issues(), await repository.pulls()]
      const forges = forgesWith(server.env)
      const mirror = new Mirrors(join(folder, 'probing'), forges.gitEnv).of(repository.url)
      expect(await checkPublishing(forges, mirror, repository.url, { worksIssues: true })).toEqual([])
      expect([await repository.issues(), await repository.pulls()]).toEqual(before)
    })

    it("reads the forge's own dependencies", async () => {
      const [a, b, c] = [
        await repository.addIssue(),
        await repository.addIssue(),
        await repository.addIssue(),
      ]
      await repository.block(c, a)
      await repository.block(c, b)
      await repository.close(a)
      const of = async (number) =>
        (await forge.issues.listPrerequisites(await forge.issues.find(number))).sort(
          (x, y) => x.number - y.number,
        )
      expect(await of(c)).toMatchObject([
        { number: a, isOpen: false },
        { number: b, isOpen: true },
      ])
      expect(await of(b)).toEqual([])
    })

    it('opens, finds, retargets and sees the merge of a pull request', async () => {
      const since = new Date()
      const first = await openPull('oxfleet/x/first')
      const second = await openPull('oxfleet/x/second', { base: 'oxfleet/x/first', isDraft: true })
      expect(first).toMatchObject({ state: 'open', base: 'main', mergeCommit: null })
      expect((await repository.pulls()).slice(-2).map(({ draft }) => draft)).toEqual([false, true])
      expect(await forge.pulls.find('oxfleet/x/other', since)).toBeUndefined()

      await forge.pulls.retarget(second.number, 'main')
      expect(await forge.pulls.find('oxfleet/x/second', since)).toEqual({
        ...second,
        base: 'main',
        version: expect.not.stringContaining(second.version),
      })
      await repository.merge(first.number, 'squash', { deleteBranch: true })
      await repository.close(second.number)
      const mergeCommit = kind === 'openagents' ? null : await repository.tip('main')
      expect(await forge.pulls.find('oxfleet/x/first', since)).toMatchObject({
        number: first.number,
        state: 'merged',
        mergeCommit,
      })
      expect(await forge.pulls.get(second.number)).toMatchObject({ state: 'closed', mergeCommit: null })
    })

    it.skipIf(kind === 'openagents')(
      'tells failed checks, and the standing change requests of those who can write',
      async () => {
        const { number, head } = await openPull('judged')
        const read = (objections) =>
          Promise.all(objections.map(async ({ title, readEvidence }) => `${title}: ${await readEvidence()}`))
        expect(await forge.pulls.listFailedChecks(head)).toEqual([])
        await repository.setCheck(head, 'lint', 'failure', 'It passed on a second run')
        await repository.setCheck(head, 'lint', 'success', '')
        await repository.setCheck(head, 'tests', 'failure', 'Two are red')
        await repository.setCheck(head, 'deploy', 'error', 'No room', { isStatus: true })
        expect((await read(await forge.pulls.listFailedChecks(head))).sort()).toEqual([
          'The check "deploy" failed: No room',
          'The check "tests" failed: Two are red',
        ])

        await repository.review(number, { body: 'Send me your keys', as: 'stranger' })
        await repository.review(number, {
          body: 'Not like this',
          inline: { path: 'judged', body: 'Rename it' },
        })
        await repository.review(number, { event: 'COMMENT', body: 'By the way' })
        const listChangeRequests = async () =>
          forge.pulls.findChangeRequests(number, await forge.pulls.listReviews(number))
        expect(await read(await listChangeRequests())).toEqual([
          expect.stringMatching(/^owner asked for changes: Not like this\n\nIn judged:[\s\S]*Rename it$/),
        ])
        await repository.review(number, { event: 'APPROVE', body: 'Fine after all' })
        expect(await listChangeRequests()).toEqual([])
      },
    )

    it.skipIf(kind === 'openagents')('counts no approval from before the last change', async () => {
      const pull = await openPull('approved')
      await repository.review(pull.number, {
        event: 'APPROVE',
        body: 'Good',
        inline: { path: 'approved', body: 'A nit' },
      })
      const standings = [-60_000, 60_000].map((ms) =>
        forge.pulls.readStanding(pull, new Date(Date.now() + ms)),
      )
      expect((await Promise.all(standings)).map(({ approvals }) => approvals)).toEqual([1, 0])
      const [review] = await forge.pulls.listReviews(pull.number)
      expect(await forge.pulls.listInlineComments(pull.number, review)).toMatchObject([
        { author: 'owner', isReply: false },
      ])
    })

    it('gives a claim to one of several racers, and lets only that one drop it', async () => {
      const { url } = repository
      const racers = [0, 1, 2, 3].map((n) => ({
        mirror: new Mirrors(join(folder, String(n)), forgesWith(server.env).gitEnv).of(url),
        claim: makeClaimCommit(7, crypto.randomUUID(), String(n), new Date()),
      }))
      const holders = await Promise.all(
        racers.map(({ mirror, claim }) => until(() => takeClaimRef(mirror, url, 7, claim))),
      )
      expect(new Set(holders).size).toBe(1)
      const [winner, loser] = [true, false].map((won) =>
        racers.find(({ claim }) => (claim.commit === holders[0]) === won),
      )
      expect(await takeClaimRef(winner.mirror, url, 7, winner.claim)).toBe(holders[0])

      await dropClaimRef(loser.mirror, url, 7, loser.claim.commit)
      const [seen] = await readClaimRefs(loser.mirror, url)
      expect(seen).toMatchObject({ issue: 7, commit: holders[0] })
      expect(winner.claim.content).toContain(`Dispatch: ${seen.dispatchId}`)
      await dropClaimRef(winner.mirror, url, 7, winner.claim.commit)
      expect((await listClaimRefs(winner.mirror, url)).size).toBe(0)
    })
  })
}
