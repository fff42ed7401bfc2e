import { makeBare, plain, VALIDATE } from '../test/landing/workload.ts'
import { sh } from '../test/support/api.ts'
import { makeProject } from '../test/support/project.ts'
import { until } from '../test/support/until.ts'
import { seconds, target } from './figures.ts'

const RESULTS = 100
/** The tasks themselves run before main has the file, which saves time that is not measured. */
const validate = ['[ ! -f slow ] || sleep 3', ...VALIDATE]
const CASES = [
  { name: 'all good', badEvery: Number.POSITIVE_INFINITY, least: 8 },
  { name: 'one in 20 bad', badEvery: 20, least: 3 },
]

export async function land() {
  console.log(`land: ${RESULTS} results with a 3 s validation, one run each`)
  const project = await makeProject()
  const runs = []
  for (const [n, { badEvery }] of [...CASES, ...CASES].entries()) {
    const rules = n < CASES.length ? { batch: 1, atOnce: 1 } : {}
    runs.push({ badEvery, rules, repository: await makeBare(project.folder, `repository-${n}`) })
  }
  await project.configure({
    repositories: runs.map(({ repository, rules }) => ({
      url: repository.url,
      land: rules,
      pullRequests: { maxFollowUps: 0 },
    })),
  })
  const { api } = await project.up()

  async function prepare({ repository, badEvery }) {
    const tasks = Array.from({ length: RESULTS }, (_, n) =>
      n % badEvery === 10 && badEvery <= RESULTS ? sh(`t${n}`, `echo taken > names/t${n}`) : plain(`t${n}`),
    )
    const { dispatch } = await api.run({ repository: repository.url, validate, tasks })
    await repository.push('main', { slow: '', 'names/person': 'taken\n' })
    return () =>
      seconds(async () => {
        await api.post(`/chat/dispatches/${dispatch.id}/land`)
        const read = async () =>
          (await api.get(`/fleet/landings?dispatchId=${dispatch.id}`)).items.map(({ state }) => state)
        await until(async () => (await read()).every((state) => state === 'landed' || state === 'failed'), {
          timeoutMs: 1_800_000,
        })
        const failed = (await read()).filter((state) => state === 'failed').length
        if (failed !== Math.floor(RESULTS / badEvery)) throw new Error(`${failed} did not land.`)
      })
  }

  try {
    const measures = []
    for (const run of runs) measures.push(await prepare(run))
    // A queue that takes one at a time mostly sleeps, so those two can share the machine.
    const slow = await Promise.all(measures.slice(0, CASES.length).map((measure) => measure()))
    for (const [n, { name, least }] of CASES.entries()) {
      const quick = await measures[CASES.length + n]()
      const ratio = slow[n] / quick
      target(
        `${name}: ${quick.toFixed(1)} s, against ${slow[n].toFixed(0)} s one at a time, ${ratio.toFixed(1)} times as fast`,
        ratio >= least,
      )
    }
  } finally {
    await project.close()
  }
}
