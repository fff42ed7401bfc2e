import { readFileSync } from 'node:fs'
import { hasPrograms, SPEAKERS, startHarnessKit, steps } from '../test/support/harnesses.ts'
import { startFleet } from '../test/support/project.ts'
import { gate, until } from '../test/support/until.ts'
import { listTree, measure } from './usage.ts'

const [TASKS, STEPS] = [15, 10]
const PROGRAMS = { opencode: /^(opencode|server)$/, codex: /^codex$/, claude: /^claude/ }

function weigh(pids) {
  const texts = pids.map((pid) => readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))
  const sum = (field) =>
    texts.reduce((mib, text) => mib + new RegExp(`^${field}: +(\\d+)`, 'm').exec(text)[1] / 1024, 0)
  return `${sum('Pss').toFixed(0)} MiB in ${pids.length} (${sum('Rss').toFixed(0)} with shared pages counted in each)`
}

export async function footprint() {
  console.log(
    `footprint: each harness's own processes, with ${TASKS} tasks that have run ${STEPS} commands each`,
  )
  if (!hasPrograms) return console.log('  First run: npm ci --prefix test/harnesses/programs')
  const kit = await startHarnessKit()
  const profiles = Object.keys(PROGRAMS).map((name) => ({ name, ...SPEAKERS[name].profile }))
  const config = {
    model: 'sonnet',
    lanes: kit.lanes,
    profiles,
    budgets: { chatConcurrencyMax: TASKS, dailyCostUsd: 1000 },
  }
  const fleet = await startFleet({ config, env: kit.env })
  try {
    for (const [profile, program] of Object.entries(PROGRAMS)) {
      const end = gate()
      const commands = Array.from({ length: STEPS }, (_, n) =>
        SPEAKERS[profile].bash(`seq ${n} 500 | tee file`),
      )
      kit.script = steps(...commands, () => end.opened.then(() => ({ text: 'Done.' })))
      kit.requests.length = 0
      let memory
      const { seconds, cpu } = await measure(fleet.server.pid, async () => {
        const tasks = Array.from({ length: TASKS }, (_, n) => ({ prompt: `Task ${n}`, profile }))
        const { id } = await fleet.api.dispatch({ tasks, concurrency: TASKS, costCeilingUsd: 100 })
        await until(() => kit.requests.length === TASKS * (STEPS + 1))
        memory = weigh(listTree(fleet.server.pid).flatMap(({ pid, name }) => (program.test(name) ? pid : [])))
        end.open()
        await fleet.api.finished(id)
      })
      console.log(`  ${profile}: ${memory}; ${seconds.toFixed(1)} s, and ${cpu.toFixed(1)} s of CPU in all`)
    }
  } finally {
    await fleet.close().then(kit.close)
  }
}
