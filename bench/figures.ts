export async function seconds(work) {
  const startedAt = performance.now()
  await work()
  return (performance.now() - startedAt) / 1000
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
}

export function spread(values, unit = 's', digits = 2) {
  const [middle, low, high] = [median(values), Math.min(...values), Math.max(...values)].map((n) =>
    n.toFixed(digits),
  )
  return `${middle} ${unit} (${low}–${high}, ${values.length} runs)`
}

export const medianOf = (runs, key) => median(runs.map((run) => run[key]))

export const spreadOf = (runs, key, unit, digits) =>
  spread(
    runs.map((run) => run[key]),
    unit,
    digits,
  )

export const describeUsage = (runs) =>
  `${spreadOf(runs, 'seconds', 's', 1)}, ${spreadOf(runs, 'pss', 'MiB PSS', 0)}, ${spreadOf(runs, 'mib', 'MiB RSS', 0)}, ${medianOf(runs, 'cpu').toFixed(0)} CPU s`

/** Prints a figure beside its target, and fails the run when it is missed. */
export function target(label, isMet) {
  console.log(`  ${label}: ${isMet ? 'met' : 'MISSED'}`)
  if (!isMet) process.exitCode = 1
}

/** How often the benchmarks of harnesses and the gateway are repeated. */
export const RUNS = Number(process.env.BENCH_RUNS ?? 3)
