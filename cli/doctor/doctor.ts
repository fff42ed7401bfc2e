import { gcePools, regionsOf } from '../../shared/config/pools.ts'
import { locate } from '../../shared/config/repositories.ts'
import { explainNoLane, routesFor } from '../../shared/config/routes.ts'
import type { Lane } from '../../shared/config/schema.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { READS_ONLY } from '../../shared/forges/allowance.ts'
import { checkAccess } from '../../shared/forges/backlog.ts'
import { Forges } from '../../shared/forges/forges.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { openCloud } from '../../workers/provisioning/gce/compute.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import { withTeardown } from '../fleet/teardown.ts'
import { locateGiven } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings, type Settings } from '../input/settings.ts'
import { indent, print, printJson } from '../output/terminal.ts'
import { examineLane } from './examine-lane.ts'
import { examineRegion } from './examine-region.ts'
import { examineRepository } from './examine-repository.ts'
import { examine } from './finding.ts'
import { makeScratchFolder } from './scratch-fleet.ts'
import { tryModels } from './try-models.ts'

/** Checks what it can, and asks a model only with `live`. */
export async function doctor(
  flags: CommonFlags & { json?: boolean; repo?: string; base?: string; live?: boolean; costCeiling?: number },
): Promise<number> {
  if (flags.costCeiling !== undefined && !flags.live)
    throw new OxfleetError('invalid_flags', '--cost-ceiling is only for --live.')
  const settings = loadSettings(flags)
  const { config, configPath, env } = settings
  const [forges, cloud] = [new Forges(config, env, READS_ONLY), openCloud(env)]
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
    ...config.repositories.flatMap(({ url }) => {
      const location = locate(config, url)
      const look = async () => location && checkAccess(forges.open(url), location)
      return location
        ? [
            examine(location.key, () =>
              look().then(() => `The token in ${location.forge.tokenEnv} is accepted.`),
            ),
          ]
        : []
    }),
    ...gcePools(config).flatMap((pool) =>
      regionsOf(pool).map((region) =>
        examine(`Pool ${pool.name} in ${region}`, () => examineRegion(cloud, pool, region)),
      ),
    ),
  ])
  if (flags.live) {
    const isSound = ({ name }: Lane) => findings.some(({ part, isFine }) => isFine && part === `Lane ${name}`)
    const lanes = config.lanes.filter(isSound)
    if (lanes.length > 0)
      findings.push(...(await tryModels({ ...settings, config: { ...config, lanes } }, flags.costCeiling)))
  }
  if (flags.repo !== undefined) {
    const repository = locateGiven(flags.repo)
    findings.push(
      await examine(`Base of ${hideUrlCredentials(repository)}`, () =>
        examineRepository(settings, repository, flags.base),
      ),
    )
  }
  if (flags.json) printJson({ findings })
  else
    print(
      findings
        .map(({ part, isFine, text }) => `${isFine ? 'ok  ' : 'FAIL'} ${part}\n${indent(text)}`)
        .join('\n'),
    )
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
