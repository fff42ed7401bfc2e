import { explainNoLane, routesFor } from '../../shared/config/routes.ts'
import type { Lane } from '../../shared/config/schema.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import { withTeardown } from '../fleet/teardown.ts'
import { locateGiven } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings, type Settings } from '../input/settings.ts'
import { indent, show } from '../output/terminal.ts'
import { examineForges } from './examine-forges.ts'
import { examineHarnesses } from './examine-harnesses.ts'
import { examinePools } from './examine-pools.ts'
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
  ])
  findings.push(...(await examinePools(settings, flags)), ...(await examineHarnesses(settings)))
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
