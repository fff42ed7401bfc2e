import { cpus, totalmem } from 'node:os'
import { consolePage } from './console.ts'
import { fanout } from './fanout.ts'
import { gateway } from './gateway.ts'
import { graphs } from './graphs.ts'
import { lanes } from './lanes.ts'
import { receipt } from './receipt.ts'
import { recovery } from './recovery.ts'

const BENCHMARKS = { fanout, graphs, receipt, recovery, gateway, console: consolePage, lanes }

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)
if (names.some((name) => !Object.hasOwn(BENCHMARKS, name))) {
  console.error(`Usage: npm run bench [${Object.keys(BENCHMARKS).join(' | ')}]`)
  process.exit(2)
}

console.log(
  `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
)
console.log('Times are medians, with their range.')
for (const name of names) {
  console.log()
  await BENCHMARKS[name]()
}
