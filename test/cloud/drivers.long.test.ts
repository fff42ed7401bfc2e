import { randomUUID } from 'node:crypto'
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { machineName } from '../../db/cloud/machines.ts'
import { cloudOf, regionsOf } from '../../shared/cloud/traits.ts'
import { openDrivers } from '../../workers/provisioning/pools/drivers.ts'
import { startCompute } from '../support/cloud/compute.ts'
import { startKubernetes } from '../support/cloud/kubernetes.ts'
import { missingForKubernetes } from '../support/other-programs.ts'
import { until } from '../support/until.ts'

const INSTALLATION = randomUUID()

/** How to do, in each cloud, what the contract speaks of. No machine boots. */
const CLOUDS = {
  gce: {
    start: startCompute,
    prepare: (cloud) => Object.assign(cloud, { boots: false }),
    counted: 'INSTANCES',
    limit: (cloud, n) => Object.assign(cloud.limits, { INSTANCES: n }),
    plant: (cloud, name, labels) => cloud.plant('us-central1-a', name, labels),
    end: (cloud) => cloud.preempt(cloud.made[0], { withNotice: false }),
    clear: (cloud) => [cloud.instances.clear(), cloud.disks.clear(), cloud.reset()],
  },
  kubernetes: {
    start: startKubernetes,
    prepare: (cloud) => Object.assign(cloud.kubelet, { images: [] }),
    counted: 'pods',
    limit: (cloud, n) => cloud.limit({ pods: String(n) }),
    plant: (cloud, name, labels) => cloud.plant(name, labels),
    end: (cloud) => cloud.call('DELETE', `pods/${cloud.made[0].metadata.name}`),
    clear: (cloud) => cloud.reset().then(() => until(async () => (await cloud.leftovers()).length === 0)),
  },
}

for (const [kind, { start, prepare, counted, limit, plant, end, clear }] of Object.entries(CLOUDS)) {
  describe.skipIf(kind === 'kubernetes' && missingForKubernetes)(`the ${kind} driver`, () => {
    let cloud, pool, driver, zone
    beforeAll(async () => {
      cloud = await start()
      const config = resolveConfig({ publicUrl: 'http://127.0.0.1:9', pools: [cloud.pool()] }, {})
      pool = config.pools[0]
      driver = openDrivers(config, cloud.env, INSTALLATION)(pool)
      zone = cloudOf(pool).zones[0]
      prepare(cloud)
    })
    afterEach(async () => {
      await clear(cloud)
      prepare(cloud)
    })
    afterAll(() => cloud.stop())

    const plan = (id = randomUUID()) => ({
      ...{ id, name: machineName(id), pool, zone, requestId: randomUUID(), secret: 'secret' },
      ...{
        operation: null,
        hostId: null,
        joinDigest: null,
        error: null,
        retiring: null,
        createdAt: new Date(),
      },
    })
    const labelsOf = (id, installation = INSTALLATION) => ({
      'oxfleet-installation': installation,
      'oxfleet-machine': id,
    })
    /** Repeats a step as a machine's sync job does, until it is no longer under way. */
    async function finish(method, machine) {
      const { step } = await until(async () => {
        const step = await driver[method](machine).catch((error) => {
          expect(error.code).toBe('cloud_unavailable')
          return { state: 'under-way', patch: { error } }
        })
        Object.assign(machine, step?.patch)
        return step?.state !== 'under-way' && { step }
      })
      machine.operation = null
      return step
    }

    it('makes a machine, shows it, lists it, counts it against the quota, and leaves nothing of it', async () => {
      await limit(cloud, 5)
      const machine = plan()
      const usage = async () =>
        (await driver.capacity(regionsOf(pool)[0])).readings.find(({ resource }) => resource === counted)
      expect((await driver.capacity(regionsOf(pool)[0])).needs).toContainEqual({
        ...{ resource: counted, amount: 1 },
        scope: (await usage()).scope,
      })
      expect(await finish('create', machine)).toMatchObject({ state: 'made' })
      expect(await driver.list(zone)).toEqual([{ id: machine.id, name: machine.name, zone, isAlive: true }])
      await until(async () => (await driver.inspect(machine)).isBilled)
      expect((await driver.inspect(machine)).end).toBeUndefined()
      await until(async () => (await usage()).usage === 1)

      await finish('destroy', machine)
      await until(async () => (await cloud.leftovers()).length === 0)
      expect([await driver.list(zone), await driver.destroy(machine)]).toEqual([[], undefined])
    })

    it.each(['before', 'after'])(
      'makes one machine when every first write is cut off %s it is done',
      async (when) => {
        await limit(cloud, 1)
        const seen = new Set()
        cloud[when] = ({ method, path, url = path }) => {
          const isFirst = method === 'POST' && !seen.has(url)
          seen.add(url)
          return isFirst ? 'drop' : undefined
        }
        const machine = plan()
        expect(await finish('create', machine)).toMatchObject({ state: 'made' })
        expect(machine.error).not.toBeNull()
        expect(await finish('create', machine)).toMatchObject({ state: 'made' })
        expect([cloud.made.length, cloud.failures]).toEqual([1, []])
      },
    )

    it('says which quota refused a machine, and leaves nothing of it', async () => {
      await limit(cloud, 0)
      const { state, error } = await finish('create', plan())
      expect([state, error.code]).toEqual(['failed', 'cloud_quota'])
      expect(error.shortfall).toMatchObject({ resource: counted, limit: 0 })
      expect(await cloud.leftovers()).toEqual([])
    })

    it('sees that a machine has been ended by somebody else', async () => {
      const machine = plan()
      await finish('create', machine)
      await end(cloud)
      await until(async () => !(await driver.inspect(machine)).isBilled)
      expect((await driver.inspect(machine)).end.message).toMatch(/deleted/)
    })

    it("neither lists, adopts nor destroys another installation's machine, or a copy of one of ours", async () => {
      const machine = plan()
      await plant(cloud, machine.name, labelsOf(machine.id, randomUUID()))
      await plant(cloud, 'a-copy-of-ours', labelsOf(machine.id))
      expect(await driver.list(zone)).toEqual([])
      expect(await finish('create', machine)).toMatchObject({ state: 'failed' })
      expect((await driver.inspect(machine)).end).toBeDefined()
      await finish('destroy', machine)
      expect(await cloud.leftovers()).toHaveLength(2)
    })

    it('knows nothing while its cloud does not answer', async () => {
      cloud.before = () => 'drop'
      const machine = plan()
      const calls = [driver.capacity(regionsOf(pool)[0]), driver.list(zone)]
      calls.push(driver.create(machine), driver.inspect(machine), driver.destroy(machine))
      const codes = await Promise.all(calls.map((call) => call.catch(({ code }) => code)))
      expect(codes).toEqual(Array(5).fill('cloud_unavailable'))
    })
  })
}
