import fc from 'fast-check'
import { expect, it } from 'vitest'
import { buildAgentContext } from '../../api/peers/agent-context.ts'
import { STATES } from '../../shared/contracts/phases.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'

const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value))

it("keeps an agent's context within its bytes, and says when routes are left out", () => {
  const name = fc.string({ unit: 'binary', maxLength: 200, size: 'max' })
  const route = fc.record({
    kind: fc.constantFrom('profile', 'peer'),
    name,
    status: fc.constantFrom('ready', 'blocked', 'unknown'),
    reason: fc.constant('lanes_exhausted'),
  })
  const receipts = {
    children: Object.fromEntries(STATES.map((state) => [state, 1e6])),
    evidence: { aligned: 1e6 },
  }
  const property = fc.property(fc.array(route), fc.array(name), (routes, names) => {
    const facts = {
      routes,
      receipts,
      policy: { ...OPEN_POLICY, allowedDomains: names, allowedWriteScopes: names },
    }
    const context = buildAgentContext('after_delegate_result', facts)
    expect(bytesOf(context)).toBeLessThanOrEqual(3072)
    expect(Math.max(...Object.values(context).map(bytesOf))).toBeLessThanOrEqual(2048)
    expect(context.routes.items.length).toBeLessThanOrEqual(6)
    expect(context.routes.truncated).toBe(context.routes.items.length < routes.length)
    expect(buildAgentContext('after_delegate_result', structuredClone(facts)).id).toBe(context.id)
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})
