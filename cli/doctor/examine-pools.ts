import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { findReachProblem } from '../../host/control-plane/reach.ts'
import { countFitting, explainUnknownQuota, isSameMetric } from '../../shared/cloud/quota.ts'
import { cloudOf, regionsOf } from '../../shared/cloud/traits.ts'
import { type CloudPool, cloudPools } from '../../shared/config/pools.ts'
import { OxfleetError, unlessCode } from '../../shared/errors/errors.ts'
import { hangUp, listen } from '../../shared/http/server.ts'
import { count } from '../../shared/text/text.ts'
import { formatQuantity } from '../../shared/units/quantity.ts'
import type { PoolDriver } from '../../workers/provisioning/pools/contract/driver.ts'
import { openDrivers } from '../../workers/provisioning/pools/drivers.ts'
import { DEFAULT_PORT } from '../fleet/run-roles.ts'
import { type Defer, withTeardown } from '../fleet/teardown.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { onInterrupt, table } from '../output/terminal.ts'
import { examine, type Finding } from './finding.ts'

/** `publicUrl`, and each cloud pool's quota and its driver's own checks. */
export async function examinePools({ config, env }: Settings, flags: CommonFlags): Promise<Finding[]> {
  const [pools, { publicUrl }] = [cloudPools(config), config]
  if (pools.length === 0 || !publicUrl) return []
  const drivers = openDrivers(config, env, randomUUID())
  const signal = onInterrupt()
  return withTeardown(async (defer) => {
    const findings = [await examine('publicUrl', () => examineUrl(defer, publicUrl, flags))]
    for (const pool of pools) {
      const driver = drivers(pool)
      for (const region of regionsOf(pool))
        findings.push(
          await examine(`Pool ${pool.name} in ${region}`, () => examineQuota(driver, pool, region)),
        )
      for (const [title, check] of Object.entries(driver.checks))
        findings.push(await examine(`Pool ${pool.name}: ${title}`, () => check(signal)))
    }
    signal.throwIfAborted()
    return findings
  })
}

/** Where no server runs yet, this one answers in its place, so that the way to it can be tried all the same. */
async function examineUrl(defer: Defer, url: string, flags: CommonFlags): Promise<string> {
  if (!(await findReachProblem(url))) return `The API answers at ${url}.`
  const standIn = createServer((_request, response) => response.end(JSON.stringify({ status: 'ok' })))
  const here = await listen(standIn, flags.port ?? DEFAULT_PORT, flags.listen).catch(
    unlessCode('cannot_listen'),
  )
  if (here) defer(() => hangUp(standIn))
  const problem = await findReachProblem(url)
  if (!problem) return `No server runs, but ${url} leads to its port.`
  const advice = here
    ? `\nNo server runs, so doctor listened at ${here}. Give it the server's --listen and --port.`
    : ''
  throw new OxfleetError('unavailable', problem + advice)
}

/** The quota as the cloud has it now, and how many more machines fit. It throws when none ever could. */
async function examineQuota(driver: PoolDriver, pool: CloudPool, region: string): Promise<string> {
  const { noun, maxMachines, headroomOf } = cloudOf(pool)
  const { needs, readings } = await driver.capacity(region)
  const used = needs.map(({ resource }) => resource)
  const stray = Object.keys({ ...pool.headroom, ...('quotas' in pool && pool.quotas) }).find(
    (metric) => !used.includes(metric),
  )
  if (stray) {
    const message = `The pool sets a figure for ${stray}, but the quotas of its ${noun}s are: ${used.join(', ') || 'none'}.`
    throw new OxfleetError('invalid_config', message)
  }
  const quotas = needs.map((need) => {
    const reading = readings.find(isSameMetric(need))
    if (!reading) throw new OxfleetError('quota_unknown', explainUnknownQuota(need))
    return { ...need, ...reading, fitting: countFitting(pool, need, reading.limit, reading.usage) }
  })
  const [tightest] = quotas.toSorted((a, b) => a.fitting - b.fitting)
  const isCapped = maxMachines < (tightest?.fitting ?? Number.POSITIVE_INFINITY)
  const cap = isCapped ? ` The pool allows ${maxMachines} in all.` : ''
  if (!tightest) return `No quota limits its ${noun}s.${cap}`
  const rows = quotas.map(({ resource, scope, limit, usage, amount, fitting }) => [
    ...[resource, scope],
    ...[limit, usage, headroomOf(resource), amount].map((each) => formatQuantity(resource, each)),
    fitting,
  ])
  const text = [
    `Room for ${count(tightest.fitting, `more ${noun}`)}, with ${count(tightest.fitting * pool.slots, 'slot')}; ${tightest.resource} binds.${cap}`,
    table([['QUOTA', 'SCOPE', 'LIMIT', 'USED', 'HEADROOM', 'EACH TAKES', 'ROOM FOR'], ...rows]),
  ].join('\n')
  if (quotas.some((quota) => countFitting(pool, quota, quota.limit, 0) === 0))
    throw new OxfleetError('cloud_quota', text)
  return tightest.fitting === 0 ? `Warning: ${text}` : text
}
