import { findProfile } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import {
  type AgentName,
  DEFAULT_HARNESS,
  HARNESSES,
  installCommand,
  residentName,
} from '../../shared/contracts/harnesses.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { explainWrongFormat } from '../../shared/planning/check-tasks.ts'
import { findHarnesses } from '../services/executables.ts'
import type { Talk } from './choose-model.ts'

interface Situation {
  /** As it will be with the chosen model. */
  config: Config
  env: NodeJS.ProcessEnv
  named: AgentName | undefined
  mayAsk: boolean
}

/** Offers the harnesses on PATH that can be given the model. */
export async function chooseHarness(
  { config, env, named, mayAsk }: Situation,
  talk: Talk,
): Promise<AgentName> {
  const found = await findHarnesses(env)
  for (const name of residentName.options.filter((name) => (named ? name === named : found.has(name)))) {
    const [{ title, format }, profile] = [HARNESSES[name], findProfile(config, name)]
    const isUnfit = profile && explainWrongFormat(config, profile, config.model)
    const why = `${title} speaks only the ${format} format, in which ${config.model} is not served.`
    if (named && isUnfit) throw new OxfleetError('no_lane', `${why} Choose another model or harness.`)
    if (named && !found.has(name))
      talk.say(`${title} is not on PATH. Install it with \`${installCommand(name)}\`.`)
    if (named) return name
    if (isUnfit) talk.say(`Found ${title}. ${why}`)
    else if (!mayAsk) talk.say(`Found ${title}. \`oxfleet run --harness ${name}\` works tasks with it.`)
    else if (/^y/i.test((await talk.ask(`Work tasks with ${title}, in place of OpenCode? [y/N] `)) ?? ''))
      return name
  }
  return DEFAULT_HARNESS
}
