import { parseArgs } from 'node:util'
import { hasPrograms } from '../support/harnesses.ts'
import { runChaos } from './run-chaos.ts'

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, faults: { type: 'string', default: '50' } },
})
const [seed, faults] = [Number(values.seed), Number(values.faults)]
if (!Number.isInteger(seed) || !Number.isInteger(faults) || faults < 1) {
  console.error('Usage: npm run chaos -- --seed N --faults M')
  process.exit(2)
}

if (!hasPrograms) throw new Error('This needs Codex and Claude Code: npm ci --prefix test/harnesses/programs')

const LABELS = {
  lost: 'Lost children',
  publishedTwice: 'Children published twice',
  landedWrongly: 'Children landed twice, not at all, or unasked',
  stale: 'Writes accepted from a stale generation',
  disagreeing: 'Files and conversation in disagreement',
  leaked: 'Leaked leases, processes or workspaces',
  streams: 'Event streams that differ after reconnecting',
  replayed: 'Checkpointed steps done again',
  unbilled: "Shortfalls of the ledger against the provider's bill",
  verify: 'Failures of oxfleet verify',
  crashes: 'Roles that crashed or did not stop cleanly',
}

const startedAt = Date.now()
const seconds = () => Math.round((Date.now() - startedAt) / 1000)
const { injected, tally, found } = await runChaos({
  seed,
  faults,
  onFault: (n, name) => console.log(`${seconds()} s  fault ${n}: ${name}`),
})

console.log(`\nSeed ${seed}, ${faults} faults, ${seconds()} s`)
console.table(injected)
console.table(tally)
for (const [key, label] of Object.entries(LABELS)) {
  console.log([`${label}: ${found[key].length}`, ...found[key]].join('\n  '))
}
process.exit(Object.values(found).flat().length === 0 ? 0 : 1)
