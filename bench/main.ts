import { cpus, totalmem } from 'node:os'
import { consolePage } from './console.ts'
import { control } from './control.ts'
import { density } from './density.ts'
import { fanout } from './fanout.ts'
import { footprint } from './footprint.ts'
import { gateway } from './gateway.ts'
import { graphs } from './graphs.ts'
import { history } from './history.ts'
import { isIsolated, runIsolated } from './isolate.ts'
import { land } from './land.ts'
import { lanes } from './lanes.ts'
import { limits } from './limits.ts'
import { line } from './line.ts'
import { long } from './long.ts'
import { money } from './money.ts'
import { month } from './month.ts'
import { readers } from './readers.ts'
import { recovery } from './recovery.ts'
import { verdicts } from './verdicts.ts'
import { workspace } from './workspace.ts'

const BENCHMARKS = {
  fanout,
  density,
  long,
  footprint,
  gateway,
  lanes,
  limits,
  money,
  land,
  control,
  line,
  history,
  month,
  readers,
  workspace,
  graphs,
  recovery,
  verdicts,
  console: consolePage,
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)
if (names.some((name) => !Object.hasOwn(BENCHMARKS, name))) {
  console.error(`Usage: npm run bench [${Object.keys(BENCHMARKS).join(' | ')}]`)
  process.exit(2)
}

if (!isIsolated()) process.exit(await runIsolated(names))

console.log(
  `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
)
console.log('Times are medians, with their range.')
for (const name of names) {
  console.log()
  await BENCHMARKS[name]()
}
