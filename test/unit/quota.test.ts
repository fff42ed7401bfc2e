import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, onTestFinished } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { estimateOthers, findShortfall } from '../../shared/cloud/quota.ts'
import { openDrivers } from '../../workers/provisioning/pools/drivers.ts'
import { needsOf } from '../../workers/provisioning/pools/gce/machine-type.ts'
import { toCloudError } from '../../workers/provisioning/pools/gce/read-error.ts'

const REGION = 'us-central1'
const STATED = { name: 'cloud', kind: 'gce', project: 'acme', zones: [`${REGION}-a`], usdPerHour: 0.07 }
const configure = (more, rest = { publicUrl: 'https://fleet.example.com' }) =>
  resolveConfig({ ...rest, pools: [{ ...STATED, machineType: 'e2-standard-2', ...more }] }, {})
const poolOf = (more) => configure(more).pools[0]
const known = (limits) =>
  Object.entries(limits).map(([resource, limit]) => ({
    resource,
    limit,
    scope: resource === 'CPUS_ALL_REGIONS' ? 'global' : REGION,
    others: 0,
  }))

describe('what a VM needs', () => {
  it.each([
    [{}, {}, 'CPUS IN_USE_ADDRESSES SSD_TOTAL_GB INSTANCES'],
    [{ machineType: 'n2d-standard-2', externalAddress: false }, {}, 'N2D_CPUS SSD_TOTAL_GB INSTANCES'],
    [
      { machineType: 'n4-standard-2', externalAddress: false },
      {},
      'CPUS_PER_VM_FAMILY HDB_TOTAL_GB INSTANCES',
    ],
    [
      { diskType: 'pd-standard' },
      { CPUS_ALL_REGIONS: 9 },
      'CPUS CPUS_ALL_REGIONS IN_USE_ADDRESSES DISKS_TOTAL_GB INSTANCES',
    ],
    [{ spot: true }, { PREEMPTIBLE_CPUS: 0 }, 'CPUS IN_USE_ADDRESSES SSD_TOTAL_GB INSTANCES'],
    [{ spot: true }, { PREEMPTIBLE_CPUS: 8 }, 'PREEMPTIBLE_CPUS IN_USE_ADDRESSES SSD_TOTAL_GB INSTANCES'],
  ])('with %j, in a project that has %j', (pool, limits, resources) => {
    expect(needsOf(poolOf(pool), REGION, 2, known(limits)).map(({ resource }) => resource)).toEqual(
      resources.split(' '),
    )
  })
})

describe('a shortfall', () => {
  const needs = [{ resource: 'CPUS', scope: REGION, amount: 2 }]
  const quotas = [{ resource: 'CPUS', scope: REGION, limit: 10, others: 3 }]

  it('counts others, our own machines and the headroom', () => {
    expect(findShortfall(poolOf({ headroom: { CPUS: 3 } }), needs, quotas, [{ needs }])).toBeUndefined()
    expect(findShortfall(poolOf({ headroom: { CPUS: 4 } }), needs, quotas, [{ needs }])).toMatchObject({
      code: 'cloud_quota',
      limit: 10,
      used: 5,
      needed: 2,
    })
  })

  it('is not guessed away when Google lists no such quota', () => {
    expect(findShortfall(poolOf(), needs, [], [])).toMatchObject({ code: 'quota_unknown', resource: 'CPUS' })
  })
})

it("finds others' usage whichever of our VMs Google shows yet, and errs high when it cannot know", () => {
  const some = fc.nat(50)
  fc.assert(
    fc.property(some, some, some, some, (others, certain, shown, unshown) => {
      const [usage, ours] = [others + certain + shown, { certain, possible: certain + shown + unshown }]
      expect(estimateOthers(usage, ours, others)).toBe(others)
      expect(estimateOthers(usage, ours)).toBeGreaterThanOrEqual(others)
    }),
    { seed: 7 },
  )
})

it.each([
  [{ zones: ['us-central1'] }, 'pools[0].zones[0]: must be a zone such as us-central1-a'],
  [{ usdPerHour: undefined }, 'pools[0].usdPerHour'],
  [{ headroom: { cpus: 1 } }, 'must be a quota metric'],
  [{ kind: 'aws' }, 'must be "local", "joined", "gce" or "kubernetes"'],
])('refuses a pool with %j', (more, message) => {
  expect(() => configure(more)).toThrow(message)
})

it('refuses a gce pool whose VMs could not find the API', () => {
  expect(() => configure({}, {})).toThrow('publicUrl: is required by a gce pool')
})

describe("a person's Google credentials", () => {
  it('get a warning from doctor', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'oxfleet-google-'))
    onTestFinished(() => rm(folder, { recursive: true }))
    const env = { GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'key.json') }
    const user = { type: 'authorized_user', client_id: 'a', client_secret: 'b', refresh_token: 'c' }
    await writeFile(env.GOOGLE_APPLICATION_CREDENTIALS, JSON.stringify(user))
    const config = configure({ apiEndpoint: 'https://127.0.0.1:9' })
    const { checks } = openDrivers(config, env, 'installation')(config.pools[0])
    expect(await checks.credentials()).toMatch(/^Warning: these are a person's credentials/)
  })

  it('need a person once they have lapsed', () => {
    const thrown = new Error('{"error":"invalid_grant","error_subtype":"invalid_rapt"}')
    expect(toCloudError(thrown)).toMatchObject({
      code: 'cloud_refused',
      message: expect.stringContaining('login'),
    })
  })
})
