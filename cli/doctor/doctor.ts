import { countFitting, explainUnknownQuota, isSameMetric } from '../../shared/cloud/quota.ts'
import { type GcePool, gcePools, regionOf, regionsOf } from '../../shared/config/pools.ts'
import { explainNoLane, routesFor } from '../../shared/config/routes.ts'
import type { Lane } from '../../shared/config/schema.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { count, hideUrlCredentials } from '../../shared/text/text.ts'
import type { Cloud } from '../../workers/provisioning/gce/compute.ts'
import { openCloud } from '../../workers/provisioning/gce/compute.ts'
import { readRegion } from '../../workers/provisioning/gce/refresh-region.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import { withTeardown } from '../fleet/teardown.ts'
import { locateGiven } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings, type Settings } from '../input/settings.ts'
import { indent, show, table } from '../output/terminal.ts'
import { examineForges } from './examine-forges.ts'
import { examineHarnesses } from './examine-harnesses.ts'
import { examineRepository } from './examine-repository.ts'
import { examine } from './finding.ts'
import { examineLane } from './probe-lane.ts'
import { makeScratchFolder } from './scratch-fleet.ts'
import { tryModels } from './try-models.ts'

/** Checks what it can, and asks a model only with `live`. */
export async function doctor(
  flags: CommonFlags & { repo?: string; base?: string; live?: boolean; costCeiling?: number },
): Promise<number> {
  if (flags.costCeiling !== undefined && !flags.live)
    throw new OxfleetError('invalid_flags', '--cost-ceiling is only for --live.')
  const settings = loadSettings(flags)
  const { config, configPath, env } = settings
  const cloud = openCloud(env)
  const hasLocalPool = config.pools.some(({ kind }) => kind === 'local')
  const findings = await Promise.all([
    examine(
      'Config',
      () => configPath ?? 'There is no oxfleet.yaml, so the defaults apply. `oxfleet init` writes one.',
    ),
    examine('Lanes', () => examineLanes(settings)),
    ...config.lanes.map((lane) =>
      examine(`Lane ${lane.name}`, () => examineLane(lane, env, flags.live === true)),
    ),
    ...(hasLocalPool ? [examine('Sandbox', () => examineSandbox(settings))] : []),
    ...examineForges(settings),
    ...gcePools(config).flatMap((pool) =>
      regionsOf(pool).map((region) =>
        examine(`Pool ${pool.name} in ${region}`, () => examineRegion(cloud, pool, region)),
      ),
    ),
  ])
  findings.push(...(await examineHarnesses(settings)))
  if (flags.live) {
    const isSound = ({ name }: Lane) => findings.some(({ part, isFine }) => isFine && part === `Lane ${name}`)
    const lanes = config.lanes.filter(isSound)
    if (lanes.length > 0)
      findings.push(...(await tryModels({ ...settings, config: { ...config, lanes } }, flags.costCeiling)))
  }
  if (flags.repo !== undefined) {
    const repository = locateGiven(flags.repo)
    const part = `Base of ${hideUrlCredentials(repository)}`
    findings.push(await examine(part, () => examineRepository(settings, repository, flags.base)))
  }
  const lines = findings.map(
    ({ part, isFine, text }) => `${isFine ? 'ok  ' : 'FAIL'} ${part}\n${indent(text)}`,
  )
  show(flags, { findings }, lines.join('\n'))
  return findings.every(({ isFine }) => isFine) ? 0 : 1
}

function examineLanes({ config }: Settings): string {
  const lanes = new Set(routesFor(config, config.model).map(({ lane }) => lane.name))
  if (lanes.size === 0) throw new OxfleetError('no_lane', explainNoLane(config, config.model))
  return `${config.model} is on ${[...lanes].join(', ')}.`
}

function examineSandbox(settings: Settings): Promise<string> {
  if (settings.config.sandbox === 'none') return Promise.resolve('None, as configured.')
  return withTeardown(async (defer) => {
    const dataDir = await makeScratchFolder(defer)
    const { problem } = (await prepareHost(defer, { ...settings, dataDir }, 'doctor')).sandboxes
    if (problem) throw new OxfleetError('sandbox_unavailable', explainNoSandbox(problem))
    return 'bubblewrap works.'
  })
}

/** The quota as Google has it now, and how many more VMs fit. It throws when none does. */
async function examineRegion(cloud: Cloud, pool: GcePool, region: string): Promise<string> {
  const { needs, readings } = await readRegion(cloud(pool), pool, region)
  for (const zone of pool.zones.filter((zone) => regionOf(zone) === region))
    await cloud(pool).countCpus(zone, pool.machineType)
  const used = needs.map(({ resource }) => resource)
  const stray = Object.keys({ ...pool.headroom, ...pool.quotas }).find((metric) => !used.includes(metric))
  if (stray)
    throw new OxfleetError(
      'invalid_config',
      `The pool sets a figure for ${stray}, but its VMs use only ${used.join(', ')}.`,
    )
  const quotas = needs.map((need) => {
    const reading = readings.find(isSameMetric(need))
    if (!reading) throw new OxfleetError('quota_unknown', explainUnknownQuota(need))
    return { ...need, ...reading, fitting: countFitting(pool, need, reading.limit, reading.usage) }
  })
  const tightest = quotas.reduce((a, b) => (b.fitting < a.fitting ? b : a))
  const rows = quotas.map(({ resource, scope, limit, usage, amount, fitting }) =>
    [resource, scope, limit, usage, pool.headroom[resource] ?? 0, amount, fitting].map(String),
  )
  const cap =
    pool.maxVms !== undefined && pool.maxVms < tightest.fitting ? ` maxVms allows ${pool.maxVms} in all.` : ''
  const text = [
    `Room for ${count(tightest.fitting, 'more VM')} of ${pool.machineType}, with ${count(tightest.fitting * pool.slots, 'slot')}; ${tightest.resource} binds.${cap}`,
    table([['QUOTA', 'SCOPE', 'LIMIT', 'USED', 'HEADROOM', 'PER VM', 'VMS'], ...rows]),
  ].join('\n')
  if (tightest.fitting === 0) throw new OxfleetError('cloud_quota', text)
  return text
}
