import assert from 'node:assert/strict'
import postgres from 'postgres'
import { sh } from '../api.ts'
import { askModel } from '../ask-model.ts'
import { startCluster } from '../cluster.ts'
import { gate, until } from '../until.ts'

/** Separate roles whose only pool is in the cloud that `startCloud` gives. The provisioning worker is the first. */
export async function startCloudFleet(startCloud, { pool, admissions = 0, ...config } = {}) {
  const cloud = await startCloud()
  const cluster = await startCluster({
    hosts: 0,
    workers: [
      ['provisioning'],
      ['admission', 'monitoring', 'forge'],
      ...Array(admissions).fill(['admission']),
    ],
    env: cloud.env,
    config: { pools: [cloud.pool(pool)], budgets: { chatConcurrency: 15 }, ...config },
  })
  const { api, provider } = cluster
  const sql = postgres(cluster.urls.DATABASE_URL, { max: 1 })
  const machines = async (query = '') => (await api.get(`/fleet/machines?limit=1000${query}`)).items
  return {
    ...cluster,
    cloud,
    sql,
    machines,

    /** `count` tasks that write a file, wait at the model until `open` is called, and write another. */
    heldTasks(count) {
      const { open, opened } = gate()
      provider.script = () => opened.then(() => ({ text: 'Go' }))
      const script = `echo "$OXFLEET_GENERATION" >> begun; ${askModel('wait')} > answer`
      return { open, tasks: Array.from({ length: count }, (_, n) => sh(`task-${n}`, script)) }
    },

    /** Makes the live machines, and what is held for them, older. */
    age: (by) =>
      sql`with aged as (update machines set created_at = created_at - ${by}::interval where gone_at is null returning id)
        update billing_intervals set "from" = "from" - ${by}::interval where machine_id in (select id from aged)`,

    /** Waits for every machine to go, and checks that no disk, Secret, lease or hold stayed behind. */
    async assertNothingLeaks() {
      await until(async () => (await machines()).length === 0)
      // A cluster deletes a Pod's Secret a moment after the Pod.
      await until(async () => (await cloud.leftovers()).length === 0, { timeoutMs: 60_000 }).catch(() => {})
      assert.deepEqual(await cloud.leftovers(), [])
      assert.deepEqual([...(await api.leases()), ...(await api.get('/fleet/hosts')).items], [])
      assert.deepEqual([...(await sql`select id from budget_accounts where reserved <> 0`)], [])
      assert.deepEqual((await api.get('/fleet/audit')).differences, [])
    },
    async close() {
      await sql.end()
      await cloud.stop()
      await cluster.close()
    },
  }
}
