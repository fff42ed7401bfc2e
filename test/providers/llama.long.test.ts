import { describe, expect, it, onTestFinished } from 'vitest'
import { TOKEN } from '../support/api.ts'
import { ledgerOf } from '../support/lanes.ts'
import { llamaPath, startLlama } from '../support/llama.ts'
import { startNewcomer } from '../support/newcomer.ts'
import { SPEAKERS, WIRES } from '../support/wires.ts'

describe.skipIf(!llamaPath)('a real llama-server', () => {
  it('is set up by init, and serves the official clients and OpenCode in all three formats', async () => {
    const { repo, env, cli, edit, readConfig, up } = await startNewcomer([])
    const llama = await startLlama(repo.path, 65_536)
    onTestFinished(() => llama.stop())
    env.LLAMACPP_BASE_URL = llama.baseUrl
    expect(await cli(['init'], '1\n65536\n')).toMatchObject({ code: 0 })
    const { model, lanes } = await readConfig()
    const entry = lanes[0].models[model]
    expect(entry).toEqual({ inputUsdPerMTok: 0, outputUsdPerMTok: 0, contextTokens: 65_536 })
    await edit(() => ({
      model: 'chat',
      lanes: WIRES.map((wire) => ({
        ...lanes[0],
        name: wire,
        wires: [wire],
        models: { [wire]: { ...entry, maxOutputTokens: 16 } },
      })),
      profiles: WIRES.map((wire) => ({ name: wire, model: wire })),
    }))
    expect((await cli(['doctor'])).code).toBe(0)
    const api = await up()

    for (const wire of WIRES) {
      const speaker = SPEAKERS[wire]
      for (const isStreamed of [false, true]) {
        expect((await speaker.ask(api.url, TOKEN, wire, isStreamed)).text, wire).toMatch(/^[a-z ]+$/)
      }
      const row = { wire, outcome: 'succeeded', outputTokens: 16, estimated: false }
      const rows = await ledgerOf(api, { lane: wire })
      expect(rows).toMatchObject([row, row])
      expect(rows[1].cachedInputTokens, wire).toBeGreaterThan(0)

      const tooLong = speaker.body(wire, [{ role: 'user', content: '1'.repeat(70_000) }])
      expect((await api.request('POST', speaker.path, tooLong)).body.error.code, wire).toBe(
        'context_length_exceeded',
      )

      const { child } = await api.run({ tasks: [{ prompt: 'Work.', profile: wire }] })
      expect([child.error?.code, child.usage.requests], `${wire}: ${child.error?.message}`).toEqual([
        'reply_unfinished',
        3,
      ])
    }
  })
})
