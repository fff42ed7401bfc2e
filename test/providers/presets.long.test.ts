import { describe, expect, it } from 'vitest'
import { ledgerOf } from '../support/lanes.ts'
import { startNewcomer } from '../support/newcomer.ts'
import { bash } from '../support/provider.ts'
import { never, until } from '../support/until.ts'

const FILES = {
  // With these, the first prompt is as long as a real project's, and long enough for every cache.
  'AGENTS.md': 'Keep each function short, and name it for what it gives.\n'.repeat(400),
  'package.json': '{"type": "module", "scripts": {"test": "node --test"}}',
  'sum.js': 'export const sum = (a, b) => a - b\n',
  'sum.test.js':
    "import assert from 'node:assert'\nimport { sum } from './sum.js'\nassert.equal(sum(1, 2), 3)\n",
}

const EDITS = {
  apply_patch: {
    patchText:
      '*** Begin Patch\n*** Update File: sum.js\n@@\n-export const sum = (a, b) => a - b\n+export const sum = (a, b) => a + b\n*** End Patch',
  },
  edit: { filePath: 'sum.js', oldString: 'a - b', newString: 'a + b' },
}

/** Reads two files at once, mends one with whichever tool it was given, and tests it. It thinks before each step. */
function mend({ results, tools }) {
  const editor = tools.includes('apply_patch') ? 'apply_patch' : 'edit'
  const steps = {
    0: { calls: ['sum.js', 'sum.test.js'].map((name) => ['read', { filePath: name }]) },
    2: { text: 'The sign is wrong.', calls: [[editor, EDITS[editor]]] },
    3: bash('echo tested >> log && node --test'),
  }
  const reasoning = `Thought ${results.length}.`
  return { reasoning, thinkingTokens: 700, ...(steps[results.length] ?? { text: 'I mended the sum.' }) }
}

const shareOf = (part, whole) => expect.closeTo(part / whole, 2)
const sum = (requests, pick) => requests.reduce((total, { billed }) => total + pick(billed), 0)
const promptOf = ({ input, cached, written }) => input + cached + written

/** Claude thinks only when asked to. */
async function makeGoal(api, repo, reasoningEffort) {
  const { id } = await api.post('/goals', { repository: repo.path, objective: 'Add up.' })
  const change = { reasoningEffort }
  const { previewId } = await api.post(`/goals/${id}/policy/preview`, change)
  await api.post(`/goals/${id}/policy`, { previewId, change })
  return id
}

async function setUp(kind, model) {
  const newcomer = await startNewcomer([kind], FILES)
  expect(await newcomer.cli(['init', '--model', model])).toMatchObject({ code: 0 })
  await newcomer.edit()
  return { ...newcomer, standIn: newcomer.standIns[0] }
}

describe.each([
  ['openai', 'gpt-5.4', 'responses', 3],
  ['openai', 'gpt-5.3-codex', 'responses', 3],
  ['openai', 'gpt-6-sol', 'responses', 3],
  ['anthropic', 'claude-sonnet-4-6', 'messages', 3],
  ['gemini', 'gemini-3.1-pro-preview', 'chat', 3],
  ['groq', 'openai/gpt-oss-120b', 'chat', 0],
  ['openrouter', 'anthropic/claude-sonnet-4.6', 'chat', 3],
  ['openrouter', 'google/gemini-3.1-pro-preview', 'chat', 3],
  ['openrouter', 'qwen/qwen3-coder-plus', 'chat', 0],
])('%s with %s', (kind, model, wire, seals) => {
  it('goes from init to a branch, cached, with its reasoning kept, and at the price of its bill', async () => {
    const { standIn, repo, up } = await setUp(kind, model)
    standIn.script = mend
    const api = await up()
    const { child } = await api.run({
      goalId: await makeGoal(api, repo, 'minimal'),
      tasks: [{ prompt: 'Mend the sum.' }],
    })
    expect([child.error, standIn.faults]).toEqual([null, []])
    expect([repo.read(child, 'sum.js'), child.result.validation]).toMatchObject([
      expect.stringContaining('a + b'),
      [{ exitCode: 0 }],
    ])

    const { requests } = standIn
    expect(requests.map((request) => request.wire)).toEqual(Array(4).fill(wire))
    expect(requests.at(-1).seals.filter((seal) => !seal.startsWith('skip'))).toHaveLength(seals)
    expect(child.usage.costUsd / standIn.billUsd).toBeCloseTo(1, 4)
    expect(child.usage.cachedShare).toEqual(
      shareOf(
        sum(requests, ({ cached }) => cached),
        sum(requests, promptOf),
      ),
    )
    expect(child.usage.cachedShare).toBeGreaterThan(0.6)
  })
})

it.each([
  ['anthropic', 'claude-sonnet-4-6'],
  ['openrouter', 'anthropic/claude-sonnet-4.6'],
])('caches a long task on %s almost perfectly, under an alias and across a resume', async (kind, id) => {
  const { standIn, edit, up } = await setUp(kind, id)
  await edit(({ lanes: [lane], ...config }) => ({
    ...config,
    model: 'my-model',
    lanes: [{ ...lane, models: { 'my-model': { id, ...lane.models[id] } } }],
  }))
  let hasPaused = false
  standIn.script = async ({ turn }) => {
    if (turn === 20 && !hasPaused) {
      hasPaused = true
      await never
    }
    return turn < 40
      ? bash(`sed -i 's/a - b/a + b/' sum.js; seq -s ' ' ${turn}0000 ${turn}9999 | head -c 8100`)
      : { text: 'Done.' }
  }
  const api = await up()
  const first = await api.dispatch({ tasks: [{ prompt: 'Read it all.' }] })
  await until(() => hasPaused)
  await api.post(`/chat/dispatches/${first.id}/cancel`)
  await api.finished(first.id)
  const { child } = await api.finished((await api.post(`/chat/dispatches/${first.id}/resume`)).id)
  expect([child.state, standIn.faults]).toEqual(['completed', []])

  const served = standIn.requests.filter(({ billed }) => billed)
  const sizes = served.map(({ billed }) => promptOf(billed))
  const read = sizes.slice(0, -1).reduce((a, b) => a + b)
  const perfectUsd = (sizes.at(-1) * 3.75 + read * 0.3 + sum(served, ({ output }) => output) * 15) / 1e6
  expect([sizes.length, sizes.at(-1) > 86_000]).toEqual([40, true])
  expect(standIn.billUsd / perfectUsd).toBeLessThan(1.02)
})

it('takes one child through all three formats as their lanes run dry, and repeats no step', async () => {
  const { standIns, repo, edit, up } = await startNewcomer(['anthropic', 'openai', 'gemini'], FILES)
  const ids = { anthropic: 'claude-sonnet-4-6', openai: 'gpt-5.4', gemini: 'gemini-3.1-pro-preview' }
  const lanes = Object.entries(ids).map(([preset, id], n) => ({
    ...{ name: preset, preset, baseUrl: standIns[n].baseUrl },
    models: { any: { id } },
  }))
  await edit(() => ({ model: 'any', lanes }))
  for (const [n, standIn] of standIns.entries()) {
    standIn.script = ({ results: { length: step } }) => {
      if (n < 2 && step >= 2 * (n + 1)) return { status: 402, message: 'Your credit balance is too low' }
      return {
        reasoning: `Thought ${step}.`,
        ...(step < 6 ? bash(`echo ${step} >> log`) : { text: 'Done.' }),
      }
    }
  }
  const api = await up()
  const { child } = await api.run({
    goalId: await makeGoal(api, repo, 'high'),
    tasks: [{ prompt: 'Count.' }],
  })
  expect([child.error, child.attempt, standIns.flatMap(({ faults }) => faults)]).toEqual([null, 1, []])
  expect(repo.read(child, 'log')).toBe('0\n1\n2\n3\n4\n5')
  const served = (await ledgerOf(api, { childId: child.id })).filter(({ outcome }) => outcome === 'succeeded')
  expect(served.map(({ wire }) => wire).join(' ')).toBe(
    'messages messages responses responses chat chat chat',
  )
  expect(child.usage.costUsd).toBeCloseTo(
    standIns.reduce((total, { billUsd }) => total + billUsd, 0),
    6,
  )
})

describe('doctor', () => {
  /** Does as the trial asks. */
  function solve({ results }) {
    const [file, word] = [/note-\w+\.txt/.exec(results[0])?.[0], /word is (\w+)/.exec(results[1])?.[1]]
    return word ? { text: `It is ${word}.` } : { calls: [['read', { filePath: file ?? 'start.txt' }]] }
  }

  it('tries each model live, and reports its format, cache reads and cost, or what went wrong', async () => {
    const { standIns, cli, edit } = await startNewcomer(['anthropic', 'openai', 'groq'], FILES)
    const [anthropic, openai, groq] = standIns
    const lane = (preset, { baseUrl }, models, more) => ({ name: preset, preset, baseUrl, models, ...more })
    await edit(() => ({
      model: 'claude-haiku-4-5',
      lanes: [
        lane('anthropic', anthropic, {
          'claude-haiku-4-5': {},
          'claude-sonnet-4-6': { inputUsdPerMTok: 300 },
        }),
        lane('openai', openai, { 'gpt-5.3-codex': {}, 'gpt-5.4': {} }, { wires: ['chat'] }),
        lane('groq', groq, { 'openai/gpt-oss-120b': {} }),
      ],
    }))
    anthropic.script = openai.script = solve
    groq.script = () => ({ text: 'I guess that it is ox.' })
    expect([(await cli(['doctor'])).code, anthropic.requests]).toEqual([0, []])

    const { code, stdout, stderr } = await cli(['doctor', '--live'])
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/Trying 4 models through OpenCode, for at most \$0\.\d+/),
    ])
    expect(stdout).toMatch(
      /ok +Model claude-haiku-4-5 on anthropic\n.*3 requests in the messages format, 6\d% of input read from cache, \$0\.0/,
    )
    expect(stdout).toContain(`$${anthropic.billUsd.toFixed(4)}`)
    expect(stdout).toMatch(/FAIL Model claude-sonnet-4-6 on anthropic\n.*not tried.*--cost-ceiling/)
    expect(stdout).toMatch(/FAIL Model gpt-5.3-codex on openai\n.*v1\/responses/)
    expect(stdout).toMatch(/ok +Model gpt-5.4 on openai\n.*chat format/)
    expect(stdout).toMatch(/FAIL Model openai\/gpt-oss-120b on groq\n.*did not find the word/)
  })

  it('fails on a model that the provider does not list, and names what it offers', async () => {
    const { standIns, cli, edit } = await startNewcomer(['openrouter'], FILES)
    const models = { 'stealth/ox-alpha': { inputUsdPerMTok: 0, outputUsdPerMTok: 0 } }
    await edit(() => ({
      lanes: [{ name: 'router', preset: 'openrouter', baseUrl: standIns[0].baseUrl, models }],
    }))
    expect(await cli(['doctor'])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(
        /FAIL Lane router.*whose preview has ended.*It offers anthropic\/claude/s,
      ),
    })
  })
})
