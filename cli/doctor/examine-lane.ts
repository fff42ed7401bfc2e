import { providerOf } from '../../shared/config/presets.ts'
import { DEFAULT_MODEL, type Lane } from '../../shared/config/schema.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { readLaneKey } from '../fleet/lane-keys.ts'
import { findListed } from './listed-models.ts'
import { probeLane } from './probe-lane.ts'

const NAMED = 8

/** With `isTriedLive`, a model request will show whether the provider serves what it does not list. */
export async function examineLane(lane: Lane, env: NodeJS.ProcessEnv, isTriedLive: boolean): Promise<string> {
  const { status, said, isKeyProven, models } = await probeLane(lane, readLaneKey(lane, env))
  if (status !== 200)
    return `It answers ${status} when asked for its models, so only a model request would prove its address and key.\n${said}`.trim()
  const key = isKeyProven
    ? `The key in ${lane.apiKeyEnv} is accepted.`
    : 'It answers, but only a model request would prove its key.'
  const verdict = lane.apiKeyEnv ? key : 'It answers.'
  if (providerOf(lane) === 'azure') {
    return `${verdict} Azure does not list deployments, so only \`oxfleet doctor --live\` can check the ids.`
  }

  const offered = models.flatMap(({ id, usesTools }) => (usesTools === false ? [] : id))
  const doubts = Object.entries(lane.models).flatMap(([name, { id }]) => {
    if (models.length === 0 || findListed(models, id)) return []
    const why = name === DEFAULT_MODEL ? ', whose preview has ended.' : suggest(id, offered) || '.'
    return `It does not list the model "${id}"${why}`
  })
  if (doubts.length === 0 || isTriedLive) return [verdict, ...doubts].join('\n')
  const more = offered.length > NAMED ? `, and ${offered.length - NAMED} more` : ''
  const advice = [
    `It offers ${offered.slice(0, NAMED).join(', ')}${more}.`,
    '`oxfleet init` helps you choose one, and `oxfleet doctor --live` tries a model that is not listed.',
  ]
  throw new OxfleetError('model_unlisted', [verdict, ...doubts, ...advice].join('\n'))
}
