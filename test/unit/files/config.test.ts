import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { loadSettings } from '../../../cli/input/settings.ts'

function load(config, env = '') {
  const folder = mkdtempSync(join(tmpdir(), 'oxfleet config-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFileSync(join(folder, 'oxfleet.yaml'), config)
  writeFileSync(join(folder, '.env'), env)
  return loadSettings({ config: join(folder, 'oxfleet.yaml') })
}

it('reads a config and a .env as Windows saves them, with keys in any spelling', () => {
  const text = `Sandbox: None\r\nlanes:\r\nbudgets:\r\n  daily_cost_usd: $2.50\r\nrecovery: { max-repeats: }\r\npools: { name: a, Kind: local, capabilities: gpu }\r\nrepositories:\r\n  - url: https://example.com/a/b\r\n    validate: make lint, test\r\n    env: { my_name: caf\xe9 }\r\n`
  const { config, env } = load(
    Buffer.from(text),
    Buffer.from('\ufeffexport TEST_ONE="a b"\r\nTEST_TWO = c\r\n'),
  )
  expect(config).toMatchObject({
    sandbox: 'none',
    budgets: { dailyCostUsd: 2.5 },
    recovery: { maxRepeats: null },
    pools: [{ name: 'a', capabilities: ['gpu'] }],
    repositories: [{ validate: ['make lint, test'], env: { my_name: 'café' } }],
  })
  expect(env).toMatchObject({ TEST_ONE: 'a b', TEST_TWO: 'c' })
})

it('reads names and variables as YAML does, and every line of an untidy .env', () => {
  const { config, env } = load(
    'pools:\n  - kind: local\n    name: a #mine\nrepositories:\n  - { url: ., env: { KEY: 0x10, CI: true } }',
    'TEST_ONE=1\n  \nTEST_TWO=2\n  # A note\nMy keys\n\tTEST_THREE\t= 3',
  )
  expect(config).toMatchObject({ pools: [{ name: 'a' }], repositories: [{ env: { KEY: '16', CI: 'true' } }] })
  expect(env).toMatchObject({ TEST_ONE: '1', TEST_TWO: '2', TEST_THREE: '3' })
})

it('names the lines of a .env that it skips, and does not show them', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  onTestFinished(() => write.mockRestore())
  const { env } = load('', '# Keys\nTEST_ONE sk-secret\nTEST_PEM="-----BEGIN\nabc\n-----END"\n\nsk-other\n')
  expect(env.TEST_PEM).toBe('-----BEGIN\nabc\n-----END')
  expect(write.mock.calls).toEqual([
    [expect.stringMatching(/\.env: skipped what is not NAME=value, in line 2, 7\.\n$/)],
  ])
})

it.each([
  ['lanes: [{ name: a, preset: opnai }]', /preset: must be one of .*did you mean "openai"/],
  [
    'model: a\nbudgets:\n  chatConcurency: 2',
    /oxfleet\.yaml:\n {2}line 3: budgets\.chatConcurency: is not a known key; did you mean "chatConcurrency"\?/,
  ],
  [
    'lanes:\n  - name: a\n    preset: zai\n    models:\n      glm-4.5:\n        input_usd_per_mtok: free',
    /line 6: .*inputUsdPerMTok: must be a number/,
  ],
  [
    'profiles:\n  - { name: a, harness: command, command: sh -c x }',
    /line 2: profiles\[0\]\.command: must be a list/,
  ],
  ['lanes: [{ name: a, apiKey: b }]', /apiKey: is not a known key; did you mean "apiKeyEnv"/],
  ['budgets: { dailyCostUsd: 1, daily_cost_usd: 2 }', /daily_cost_usd: is not a known key/],
])('names the file, line and key that are wrong in %j', (text, cause) => {
  expect(() => load(text)).toThrow(cause)
})

it.each([
  ['forges: [{ kind: gitea }]', 'forges[0].url: is required for Gitea'],
  ['repositories: [{ url: a, secrets: { deploy: [KEY] } }]', 'secrets.deploy: is not a known key'],
])('refuses a setting that would do nothing: %s', (text, cause) => {
  expect(() => load(text, '')).toThrow(cause)
})
