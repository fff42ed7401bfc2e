import { execa } from 'execa'
import {
  HARNESSES,
  installCommand,
  type ResidentName,
  residentName,
} from '../../shared/contracts/harnesses.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { findMissingSetting } from '../../shared/planning/check-tasks.ts'
import { withTeardown } from '../fleet/teardown.ts'
import type { Settings } from '../input/settings.ts'
import { findHarnesses, lastLines } from '../services/executables.ts'
import { examine, type Finding } from './finding.ts'
import { makeScratchFolder } from './scratch-fleet.ts'

/** Each harness that a profile names or that is on PATH. One that no profile names may be unfit without being a fault. */
export async function examineHarnesses(settings: Settings): Promise<Finding[]> {
  const { config, env } = settings
  const found = await findHarnesses(env)
  const findings: Finding[] = []
  for (const name of residentName.options) {
    const profiles = config.profiles.filter(({ harness }) => harness === name)
    if (profiles.length === 0 && !found.has(name)) continue
    const finding = await examine(HARNESSES[name].title, async () => {
      const text = await examineProgram(name, found.get(name), settings)
      const lacks = profiles.map((profile) =>
        findMissingSetting({ profile: profile.name, lanes: [] }, config),
      )
      const lack = lacks.find((each) => each?.resource === 'lane')
      if (lack) throw new OxfleetError('no_lane', lack.message)
      return text
    })
    findings.push(
      profiles.length > 0
        ? finding
        : { ...finding, isFine: true, text: `${finding.text} No profile uses it.` },
    )
  }
  return findings
}

async function examineProgram(name: ResidentName, path: string | undefined, { config, env }: Settings) {
  const install = `\`${installCommand(name)}\``
  if (!path && config.pools.some(({ kind }) => kind !== 'local'))
    return `It is not on this machine, so a host of another pool must have it: ${install}.`
  if (!path) throw new OxfleetError('program_missing', `It is not on PATH. Install it with ${install}.`)
  const { all = '' } = await withTeardown(async (defer) => {
    const HOME = await makeScratchFolder(defer)
    const options = { cwd: HOME, env: { HOME, PATH: env.PATH }, extendEnv: false, stdin: 'ignore' } as const
    return execa(path, ['--version'], { ...options, all: true, reject: false, timeout: 60_000 })
  })
  const tested = HARNESSES[name].install.version
  const [version] = /(?<=^|^[\w-]+ )\d+\.\d+\.\d+/m.exec(all) ?? []
  const unfit = (why: string) =>
    new OxfleetError('program_missing', `${path} ${why} Install it anew with ${install}.`)
  if (!version) throw unfit(`does not say its version. ${lastLines(all, 3)}`.trim())
  const order = version.localeCompare(tested, 'en', { numeric: true })
  if (order < 0) throw unfit(`is version ${version}, and Oxfleet needs ${tested} or later.`)
  return `${path} is version ${version}.${order > 0 ? ` Oxfleet is tested with ${tested}.` : ''}`
}
