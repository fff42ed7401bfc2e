import assert from 'node:assert/strict'
import postgres from 'postgres'
import { sh } from '../api.ts'
import { askModel } from '../ask-model.ts'
import { startCluster } from '../cluster.ts'
import { gate, until } from '../until.ts'
import { startCompute } from './compute.ts'

/** Separate roles whose only pool is on a fake Compute Engine. The provisioning worker is the first. */
export async function startCloudFleet({ pool, admissions = 0, ...config } = {}) {
  const compute = await startCompute()
  const cluster = await startCluster({
    hosts: 0,
    workers: [
      ['provisioning'],
      ['admission', 'monitoring', 'forge'],
      ...Array(admissions).fill(['admission']),
    ],
    env: compute.env,
    config: { pools: [compute.pool(pool)], budgets: { chatConcurrency: 15 }, ...config },
  })
  const { api, provider } = cluster
  const sql = postgres(cluster.urls.DATABASE_URL, { max: 1 })
  const machines = async (query = '') => (await api.get(`/fleet/machines?limit=1000${query}`)).items
  return {
    ...cluster,
    compute,
    sql,
    machines,

    /** `count` tasks that write a file, wait at the model until `open` is called, and write another. */
    heldTasks(count) {
      const { open, opened } = gate()
      provider.script = () => opened.then(() => ({ text: 'Go' }))
      const script = `echo "$OXFLEET_GENERATION" >> begun; ${askModel('wait')} > answer`
      return { open, tasks: Array.from({ length: count }, (_, n) => sh(`task-${n}`, script)) }
    },

    /** Waits for every VM to go, and checks that no disk, lease or hold stayed behind. */
    async assertNothingLeaks() {
      await until(async () => (await machines()).length === 0)
      assert.deepEqual([...compute.instances.keys(), ...compute.disks, ...compute.faults], [])
      assert.deepEqual([...(await api.leases()), ...(await api.get('/fleet/hosts')).items], [])
      assert.deepEqual([...(await sql`select id from budget_accounts where reserved <> 0`)], [])
      assert.deepEqual((await api.get('/fleet/audit')).differences, [])
    },
    async close() {
      await sql.end()
      await compute.stop()
      await cluster.close()
    },
  }
}
