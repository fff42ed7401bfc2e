import { describeUsage, medianOf, RUNS, target } from './figures.ts'
import { bareServer, oxfleetTwice, sandcastle } from './harnesses/contenders.ts'

const TASKS = 15

export async function fanout() {
  console.log(`fanout: ${TASKS} OpenCode tasks, four turns of 1 s, from dispatch to last branch`)
  const [cold, warm, theirs, floor] = [[], [], [], []]
  for (let run = 0; run < RUNS; run++) {
    const ours = await oxfleetTwice(TASKS)
    cold.push(ours.cold)
    warm.push(ours.warm)
    theirs.push(await sandcastle(TASKS))
    floor.push(await bareServer(TASKS))
  }
  console.log(`  Oxfleet, cold: ${describeUsage(cold)}`)
  console.log(`  Oxfleet, warm: ${describeUsage(warm)}`)
  console.log(`  Sandcastle: ${describeUsage(theirs)}`)
  console.log(`  a bare pooled server, cold: ${describeUsage(floor)}`)
  const speed = (runs) => medianOf(theirs, 'seconds') / medianOf(runs, 'seconds')
  target(
    `4 times as fast as Sandcastle (${speed(warm).toFixed(2)} warm, ${speed(cold).toFixed(2)} cold)`,
    speed(warm) >= 4,
  )
  for (const [name, key] of Object.entries({ PSS: 'pss', RSS: 'mib' })) {
    const share = (runs) => medianOf(runs, key) / medianOf(theirs, key)
    target(
      `a quarter of its ${name} (${share(warm).toFixed(2)} warm, ${share(cold).toFixed(2)} cold)`,
      share(warm) <= 0.25,
    )
  }
}
