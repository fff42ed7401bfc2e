import { fetch } from 'undici'
import { z } from 'zod'
import { providerOf } from '../../shared/config/presets.ts'
import { DEFAULT_MODEL, type Lane } from '../../shared/config/schema.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import { ANTHROPIC_VERSION } from '../../shared/contracts/wires.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { openProxyAgent } from '../../shared/http/proxy-agent.ts'
import { Redactor } from '../../shared/text/redact.ts'
import { clip, hideUrlCredentials, oneLine } from '../../shared/text/text.ts'
import { readLaneKey } from '../fleet/lane-keys.ts'
import { findListed, type ListedModel, listedModel } from './listed-models.ts'

const TIMEOUT_MS = 15_000

interface Probe {
  status: number
  /** The start of that answer. */
  said: string
  /** False when the provider answers the same without a key, or has no route that checks one. */
  isKeyProven: boolean
  models: ListedModel[]
}

interface Target {
  preset?: string
  baseUrl: string
  apiKeyEnv?: string
}

/** Tries a key on routes that cost nothing. It throws when the key is refused or the provider cannot be reached. */
export async function probeLane(target: Target, key: string | undefined): Promise<Probe> {
  const { baseUrl, apiKeyEnv } = target
  const preset = providerOf(target)
  const dispatcher = openProxyAgent()
  const where = hideUrlCredentials(baseUrl)
  // Anthropic's list of models is not among the routes that it serves in OpenAI's manner.
  const credentials: Record<string, string> =
    preset === 'anthropic'
      ? { 'x-api-key': key ?? '', 'anthropic-version': ANTHROPIC_VERSION }
      : { authorization: `Bearer ${key}` }
  async function get(route: string, headers: Record<string, string>) {
    const url = new URL(baseUrl)
    url.pathname = url.pathname.replace(/\/*$/, route)
    if (preset === 'anthropic') url.searchParams.set('limit', '1000')
    const response = await fetch(url, {
      headers,
      dispatcher,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error) => {
      throw new OxfleetError(
        'lane_unreachable',
        `${where} cannot be reached: ${messageOf(error)}. Check the address, and HTTPS_PROXY.`,
      )
    })
    return { status: response.status, body: await response.json().catch(() => undefined) }
  }
  try {
    const list = await get('/models', key ? credentials : {})
    // OpenRouter shows its models to anyone.
    const route = preset === 'openrouter' ? '/key' : '/models'
    const { status, body } = route === '/models' ? list : await get(route, credentials)
    const said = clip(oneLine(new Redactor(key ? [key] : []).hide(JSON.stringify(body) ?? '')), 200)
    // Google refuses a key with 400. A 403 may also mean a good key that may not list models.
    if (
      status === 401 ||
      ([400, 403].includes(status) && /invalid|not valid|incorrect|expired/i.test(said) && /key/i.test(said))
    ) {
      const fix = apiKeyEnv
        ? `refused the key in ${apiKeyEnv}. Set it to a current one.`
        : 'needs a key. Name its variable in apiKeyEnv.'
      throw new OxfleetError('bad_key', `${where} ${fix}`)
    }
    if (status === 402)
      throw new OxfleetError('out_of_credit', `${where} answers 402 ${said}. Add credit to its account.`)
    if (status >= 500 || (status >= 300 && status < 400) || (status === 200 && body === undefined)) {
      const answer = `${status} ${said || 'and no JSON'}`
      throw new OxfleetError(
        'lane_unreachable',
        `${where} answers ${answer}. Check the address, or try later.`,
      )
    }
    const items = z.object({ data: z.array(z.unknown()) }).safeParse(list.body).data?.data ?? []
    return {
      status,
      said,
      isKeyProven: key !== undefined && status === 200 && (await get(route, {})).status !== 200,
      models: items.flatMap((item) => listedModel.safeParse(item).data ?? []),
    }
  } finally {
    await dispatcher.destroy()
  }
}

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
