import { expect, it } from 'vitest'
import { chooseHost } from '../../shared/admission/choose-host.ts'
import { countSlots, explainShortage, findShortage } from '../../shared/admission/host-health.ts'
import { pool } from '../../shared/config/pools.ts'

const LOCAL = pool.parse({ name: 'local', kind: 'local' })
const WELL = { freeMemoryMb: 8000, freeDiskMb: 50_000, loadPerCpu: 1, cpuBusy: 0.5 }

it('gives a machine the slots that its memory or its CPUs allow, and always one', () => {
  expect(countSlots({ memoryMb: 24_576, cpus: 2 }, true)).toBe(32)
  expect(countSlots({ memoryMb: 4096, cpus: 8 }, true)).toBe(12)
  expect(countSlots({ memoryMb: 4096, cpus: 8 }, false)).toBe(5)
  expect(countSlots({ memoryMb: 512, cpus: 1 }, true)).toBe(1)
})

it.each([
  ['host_memory', 'minFreeMemoryMb', 'freeMemoryMb', [200, 270, 300]],
  ['host_disk', 'minFreeDiskMb', 'freeDiskMb', [100, 520, 600]],
  ['host_cpu', 'maxLoadPerCpu', 'loadPerCpu', [25, 19, 15]],
])('keeps a shortage of %s until there is room to spare', (resource, key, field, [short, near, well]) => {
  const read = (value, before, pool = LOCAL) => findShortage({ ...WELL, [field]: value }, pool, before)
  const shortage = read(short, null)
  expect(explainShortage('box', shortage)).toMatchObject({
    resource,
    scope: 'box',
    message: expect.stringContaining(key),
  })
  expect(read(near, shortage)).toBe(shortage)
  expect([
    read(near, null),
    read(well, shortage),
    read(null, null),
    read(short, null, { ...LOCAL, [key]: null }),
  ]).toEqual([null, null, null, null])
})

it('goes back to the host that a retry would avoid when the only other is short', () => {
  const host = (id, shortage) => ({ id, shortage, pool: 'local', slots: 4, used: 0, capabilities: [] })
  const beside = (shortage) =>
    chooseHost([host('a', null), host('b', shortage)], 'local', {
      sandbox: 'none',
      avoidHostId: 'a',
      capabilities: [],
    }).id
  expect([beside(null), beside({ resource: 'host_disk' })]).toEqual(['b', 'a'])
})
