import { once } from 'node:events'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { parse } from 'yaml'
import { probeLane } from '../../cli/doctor/probe-lane.ts'
import { findForge } from '../../cli/input/inspect-clone.ts'
import { startNewcomer } from '../support/newcomer.ts'
import { oxfleet } from '../support/processes.ts'
import { makeProject } from '../support/project.ts'
import { PROVIDER_KEY } from '../support/provider.ts'

async function newcomer(prefix) {
  const files = { 'package.json': '{"scripts": {"test": "node --test"}}', 'pnpm-lock.yaml': '' }
  const { repo, provider, close } = await makeProject({ files })
  onTestFinished(close)
  const env = { [`${prefix}_API_KEY`]: PROVIDER_KEY, [`${prefix}_BASE_URL`]: provider.baseUrl }
  const cli = (args, options = {}) =>
    oxfleet(args, { cwd: repo.path, input: options.input, env: { ...env, ...options.env } }).ended
  return { repo, provider, cli, path: join(repo.path, 'oxfleet.yaml') }
}

describe('oxfleet init', () => {
  it("finds the tests, the forge and the key, and writes the chosen model with its provider's prices", async () => {
    const { repo, provider, cli, path } = await newcomer('OPENROUTER')
    repo.git('remote', 'add', 'origin', 'git@github.com:acme/mono.git')
    const listed = (id, prompt, tools = ['tools']) => ({
      id,
      context_length: 64_000,
      pricing: { prompt, completion: '0.000015' },
      supported_parameters: tools,
    })
    Object.assign(provider, {
      isOpenRouter: true,
      models: [
        listed('acme/big', '0.000003'),
        listed('acme/mute', '0', []),
        listed('acme/next-preview', '0.00000007'),
      ],
    })

    const { code, stdout } = await cli(['init'], { input: 'next\n1\n' })
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/OPENROUTER_API_KEY: accepted.*may keep your prompts, and/s),
    ])
    expect(stdout).not.toContain('acme/mute')
    const text = readFileSync(path, 'utf8')
    expect(text).not.toContain(PROVIDER_KEY)
    const commands = { setup: ['pnpm install --frozen-lockfile'], validate: ['pnpm test'] }
    expect(parse(text)).toMatchObject({
      model: 'acme/next-preview',
      lanes: [
        {
          models: {
            'acme/next-preview': { inputUsdPerMTok: 0.07, outputUsdPerMTok: 15, contextTokens: 64_000 },
          },
        },
      ],
      repositories: [
        { url: '.', ...commands },
        { url: 'https://github.com/acme/mono', ...commands },
      ],
      forges: [{ kind: 'github' }],
    })
    expect(await cli(['init'])).toMatchObject({ code: 2, stderr: expect.stringContaining('exists already') })
    expect([readFileSync(path, 'utf8'), provider.requests]).toEqual([text, []])
  })

  it('writes nothing with a refused key, an unknown model or no price, and doctor then tries what it wrote', async () => {
    const { cli, path } = await newcomer('OPENAI')
    const wrongKey = { env: { OPENAI_API_KEY: 'wrong' } }
    const chosen = ['init', '--model', 'provider/test-model']
    for (const [args, options, cause] of [
      [chosen, wrongKey, /refused the key in OPENAI_API_KEY.*No provider key works/s],
      [['init'], {}, /Name one with --model/],
      [['init', '--model', 'provider/test-modle'], {}, /did you mean "provider\/test-model"/],
      [chosen, {}, /Give its prices with --prices/],
    ]) {
      const { code, stdout, stderr } = await cli(args, options)
      expect([code, stdout + stderr, existsSync(path)]).toEqual([2, expect.stringMatching(cause), false])
    }
    expect((await cli(chosen, { input: 'cheap\n1.25, 10\n' })).code).toBe(0)
    expect(readFileSync(path, 'utf8')).toContain('inputUsdPerMTok: 1.25')
    expect((await cli(['doctor'])).stdout).toMatch(
      /ok {3}Lane openai\n {2}The key in OPENAI_API_KEY is accepted/,
    )
    expect(await cli(['doctor'], wrongKey)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/FAIL Lane openai\n.*refused the key/),
    })
  })

  it('takes an unlisted model of a named provider, and a config that is misnamed is not passed over in silence', async () => {
    const { cli, path } = await newcomer('OPENAI')
    const args = ['init', '--model', 'provider/test-model2', '--prices', '1,2']
    expect(await cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('add --provider') })
    expect((await cli([...args, '--provider', 'openai'])).code).toBe(0)
    renameSync(path, path.replace(/yaml$/, 'yml'))
    expect((await cli(['doctor'])).stderr).toContain('oxfleet.yml is not read as the config')
  })

  it('leaves to the catalogue what it knows, and asks for the cached price of a model that it does not', async () => {
    const { cli, readConfig } = await startNewcomer(['anthropic'])
    expect((await cli(['init', '--model', 'claude-haiku-4-5'])).stdout).toMatch(
      /at \$1 in and \$5 out.*doctor --live/s,
    )
    expect((await readConfig()).lanes[0].models).toEqual({ 'claude-haiku-4-5': { contextTokens: 200_000 } })

    const { cli: other, path } = await newcomer('OPENAI')
    await other(['init', '--model', 'provider/test-model'], { input: '1,10,2\n$1 $10 $0.1\n' })
    expect(readFileSync(path, 'utf8')).toContain('cachedInputUsdPerMTok: 0.1')
  })

  it('sets up a local server at no price, but only with its window', async () => {
    const server = createServer((_, outgoing) => outgoing.end('{"data": [{"id": "qwen3:latest"}]}'))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => server.close())
    const { cli, env, readConfig } = await startNewcomer([])
    env.OLLAMA_BASE_URL = `http://127.0.0.1:${server.address().port}`
    const args = ['init', '--provider', 'ollama', '--model', 'qwen3']
    expect(await cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('--context-tokens') })
    expect((await cli([...args, '--context-tokens', '65536'])).code).toBe(0)
    expect((await readConfig()).lanes[0].models).toEqual({
      qwen3: { inputUsdPerMTok: 0, outputUsdPerMTok: 0, contextTokens: 65_536 },
    })
  })

  it.each([
    ['https://me:secret@codeberg.org/a/b.git', {}, { kind: 'gitea', url: 'https://codeberg.org' }],
    ['ssh://git@github.acme.example:2222/a/b', {}, { kind: 'github', url: 'https://github.acme.example' }],
    [
      'http://code.example:3000/git/a/b',
      { GITEA_TOKEN: 'x' },
      { kind: 'gitea', url: 'http://code.example:3000/git' },
    ],
    ['http://code.example/a/b', {}, undefined],
    ['git@gitlab.com:a/b.git', { GITEA_TOKEN: 'x' }, undefined],
  ])('tells the forge of %s', (origin, env, entry) => {
    expect(findForge(origin, env)?.entry).toEqual(entry)
  })
})

it.each([
  [400, '[{"error": {"message": "API key not valid"}}]', /refused the key in MY_KEY/],
  [500, '{"error": "no such-secret-key"}', /answers 500 .*no \[hidden\]/],
  [402, '{"error": "Insufficient credit"}', /Insufficient credit.*Add credit/],
  [301, '', /answers 301/],
  [200, '<html>', /answers 200 and no JSON/],
  [404, '', undefined],
])('tells what is wrong with a lane that answers %i %s', async (status, body, cause) => {
  const server = createServer((_, outgoing) => outgoing.writeHead(status).end(body))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close())
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`
  const probing = probeLane({ baseUrl, apiKeyEnv: 'MY_KEY' }, 'such-secret-key')
  if (cause) await expect(probing).rejects.toThrow(cause)
  else expect(await probing).toEqual({ status, said: '', isKeyProven: false, models: [] })
})
