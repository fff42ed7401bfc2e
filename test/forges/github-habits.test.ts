import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Server } from 'proxy-chain'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { locate } from '../../shared/config/repositories.ts'
import { checkPublishing } from '../../shared/forges/check-access.ts'
import { Forges } from '../../shared/forges/forges.ts'
import { UNCOUNTED } from '../../shared/forges/transport/allowance.ts'
import { makeClaimCommit, takeClaimRef } from '../../shared/git/claim-refs.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { startGitHub } from '../support/forges/github.ts'
import { CUT_OFF, installApp, PUSH_FAULTS, STRAY_401, TOO_QUICK } from '../support/forges/github-habits.ts'
import { makeMeter } from '../support/forges/github-meter.ts'
import { until } from '../support/until.ts'

let github, repository, folder
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'oxfleet-mirrors-'))
})
beforeEach(async () => {
  github = await startGitHub()
  repository = await github.makeRepository()
})
afterEach(async () => {
  vi.useRealTimers()
  vi.unstubAllEnvs()
  await github.stop()
  expect(github.faults).toEqual([])
})
afterAll(() => rm(folder, { recursive: true }))

function open({ settings, env = github.env, allowance = UNCOUNTED, rules, url = repository.url } = {}) {
  const config = resolveConfig(
    { forges: [{ ...github.config, ...settings }], repositories: [{ url, ...rules }] },
    {},
  )
  const forges = new Forges(config, env, allowance)
  const mirror = new Mirrors(folder, forges.gitEnv).of(url)
  return {
    ...forges.open(url),
    forges,
    mirror,
    check: () => checkPublishing(forges, mirror, url, { worksIssues: true }),
  }
}
const claim = (mirror, issue) =>
  takeClaimRef(mirror, repository.url, issue, makeClaimCommit(issue, 'id', '', new Date()))

async function openPull(pulls) {
  await repository.push('work', { file: 'new\n' }, 'main')
  return pulls.open({ title: 'Work', body: '', branch: 'work', base: 'main', isDraft: false })
}
const failing = async (pulls, { head }) => (await pulls.listFailedChecks(head))?.map(({ cause }) => cause)

/** An allowance that keeps its pauses, as the stored one does. */
function keepPauses() {
  const pauses = new Map()
  return {
    ...UNCOUNTED,
    pause: async (scope, ms) => pauses.set(scope, ms),
    findPause: async (scope) => pauses.get(scope) ?? 0,
  }
}

describe('checks', () => {
  it('are read from Actions by a fine-grained token, which is refused only once', async () => {
    github.lacks = ['checks=read']
    const { pulls } = open()
    const pull = await openPull(pulls)
    await repository.setCheck(pull.head, 'elsewhere', 'pending', '')
    expect((await pulls.readStanding(pull)).checks).toBe('pending')
    await repository.setCheck(pull.head, 'tests', 'failure', '', {
      run: { id: 1, workflow: 1 },
      log: 'expected 1\n',
    })
    const [failure] = await pulls.listFailedChecks(pull.head)
    expect([failure.cause, await failure.readEvidence()]).toEqual([
      'check tests',
      expect.stringContaining('expected 1'),
    ])
    expect(github.calls.filter(({ status }) => status === 403)).toHaveLength(1)

    github.lacks.push('actions=read', 'statuses=read')
    expect(await failing(pulls, pull)).toBeUndefined()
    expect(await open().check()).toEqual([expect.stringContaining('cannot read checks')])
  })

  it("leave out a superseded run and those that are ignored, but not another workflow's job of the same name", async () => {
    const { pulls } = open({ rules: { pullRequests: { ignoreChecks: ['codecov/*'] } } })
    const pull = await openPull(pulls)
    const run = (id, workflow, name, state) =>
      repository.setCheck(pull.head, name, state, '', { run: { id, workflow } })
    await run(1, 1, 'build', 'failure')
    await run(1, 1, 'old name', 'failure')
    await run(2, 1, 'build', 'success')
    await repository.setCheck(pull.head, 'codecov/patch', 'failure', '', { isStatus: true })
    expect([await failing(pulls, pull), (await pulls.readStanding(pull)).checks]).toEqual([[], 'passed'])
    await run(3, 2, 'build', 'failure')
    await run(4, 3, 'build', 'success')
    expect(await failing(pulls, pull)).toEqual(['check build'])
  })
})

describe('faults that pass', () => {
  it('a body that was cut off is not brought back by its ETag', async () => {
    const { issues } = open()
    github.spoil = () => CUT_OFF
    await expect(issues.listLabels()).rejects.toMatchObject({ code: 'forge_unavailable' })
    github.spoil = undefined
    expect(await issues.listLabels()).toEqual(['oxfleet'])
  })

  it('a 422 for haste pauses writes, and not reads', async () => {
    const { pulls, issues } = open({ allowance: keepPauses() })
    github.spoil = (route) => route === 'POST /pulls' && TOO_QUICK
    await expect(openPull(pulls)).rejects.toMatchObject({ code: 'forge_throttled' })
    await expect(issues.addLabel(1, 'x')).rejects.toMatchObject({ code: 'forge_throttled' })
    expect(await issues.listLabels()).toEqual(['oxfleet'])
  })

  it('a token that has worked is refused for ten polls before that is believed', async () => {
    const { describe } = open({ settings: { pollSeconds: 0.1 } })
    await describe()
    github.spoil = () => STRAY_401
    await expect(describe()).rejects.toMatchObject({ code: 'forge_token_doubted' })
    await until(() => describe().catch(({ code }) => code === 'forge_token_refused'))
  })

  it("a push that GitHub rejects by its own fault is no refusal, and a rule's rejection is", async () => {
    const { mirror } = open()
    for (const reason of PUSH_FAULTS) {
      github.rejectPush = () => reason
      await expect(claim(mirror, 1)).rejects.toMatchObject({
        code: 'git_failed',
        message: expect.stringContaining(reason),
      })
    }
    github.rejectPush = () => 'push declined due to repository rule violations'
    await expect(claim(mirror, 1)).rejects.toMatchObject({ code: 'push_refused' })
  })
})

it('keeps the last tenth of the rate limit from routine looks', async () => {
  github.meter = makeMeter({ speed: 1, requestsPerHour: 100 })
  const { forges, issues } = open({ allowance: keepPauses() })
  const routine = forges.open(repository.url, { isRoutine: true })
  for (let n = 0; n < 90; n++)
    await routine.canWrite(`nobody-${n}`).then(() => n === 89 && routine.describe())
  await expect(routine.describe()).rejects.toMatchObject({ code: 'forge_throttled' })
  expect(await issues.listLabels()).toEqual(['oxfleet'])
})

describe('before any work', () => {
  it.each([
    ['contents=write', /cannot push.*Write access to repository not granted/],
    ['pull_requests=write', /cannot open pull requests.*\(pull_requests=write\)/],
    ['issues=write', /cannot write to issues/],
  ])('a token that lacks %s is found out', async (lack, words) => {
    github.lacks = [lack]
    await expect(open().check()).rejects.toThrow(words)
  })

  it('so are a repository that takes no pull requests, and a rule that cannot be bypassed', async () => {
    const { rules } = repository.stored
    for (const [settings, words] of [
      [{ archived: true }, 'is archived'],
      [{ has_pull_requests: false }, 'pull requests turned off'],
    ]) {
      rules.settings = settings
      await expect(open().check()).rejects.toThrow(words)
    }
    rules.settings = {}
    const pattern = (type, operator, pattern) => ({ type, parameters: { operator, pattern } })
    for (const [rule, words] of [
      [{ type: 'creation' }, 'making them'],
      [{ type: 'required_signatures' }, 'signingKey'],
      [pattern('branch_name_pattern', 'regex', '^(feat|fix)/'), 'such names'],
      [pattern('commit_author_email_pattern', 'ends_with', '@example.com'), 'commitAuthor'],
    ]) {
      rules.rulesets = [{ include: '**', rule }]
      await expect(open().check()).rejects.toThrow(words)
    }
    rules.rulesets = [
      { include: '**', rule: { type: 'creation' }, bypass: 'always' },
      { include: '**', rule: pattern('branch_name_pattern', 'starts_with', 'oxfleet/') },
      { include: 'main', rule: { type: 'required_signatures' } },
    ]
    expect(await open().check()).toEqual([expect.stringContaining('A rule of main asks for signed commits')])
  })
})

it('signs in as a GitHub App, for the API and for git, and again in the next hour', async () => {
  const { privateKey, tokens } = installApp(github, 12)
  const env = { GITHUB_APP_PRIVATE_KEY: privateKey }
  const { describe, mirror } = open({ settings: { app: { id: 12 } }, env })
  for (const issue of [1, 2]) {
    await describe()
    await claim(mirror, issue)
    expect(tokens.size).toBe(issue)
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_601_000 })
  }
  expect(await repository.claimed()).toEqual([1, 2])
  await expect(open({ settings: { app: { id: 13 } }, env }).describe()).rejects.toThrow(
    'gave the GitHub App 13 no token',
  )
  await expect(open({ settings: { app: { id: 12 } } }).describe()).rejects.toThrow(
    'GITHUB_APP_PRIVATE_KEY is not set',
  )
})

it('reaches a forge through the proxy of the environment', async () => {
  const asked = []
  const { port } = new URL(github.url)
  const proxy = new Server({
    ...{ host: '127.0.0.1', port: 0 },
    prepareRequestFunction: ({ hostname }) =>
      asked.push(hostname) && {
        dnsLookup: (_, { all }, done) =>
          all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4),
      },
  })
  await proxy.listen()
  onTestFinished(() => proxy.close(true))
  for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, `http://127.0.0.1:${proxy.port}`)
  const url = `http://forge.test:${port}`
  expect(await open({ settings: { url }, url: `${url}/owner/repo-1` }).issues.listLabels()).toEqual([
    'oxfleet',
  ])
  expect(asked).toEqual(['forge.test'])
})

it('locates a repository in nested groups, and under a forge that has a path', () => {
  const config = resolveConfig(
    {
      forges: [
        { kind: 'gitea', url: 'https://a.test' },
        { kind: 'gitea', url: 'https://b.test/git' },
      ],
    },
    {},
  )
  const keys = [
    'git@a.test:x/y/z.git',
    'https://a.test/x/y/z',
    'git@b.test:y/z.git',
    'https://b.test/git/y/z.git/',
    'https://b.test/gitx/y/z',
  ]
  expect(keys.map((url) => locate(config, url)?.key)).toEqual([
    ...Array(2).fill('https://a.test/x/y/z'),
    ...Array(2).fill('https://b.test/git/y/z'),
    undefined,
  ])
})
