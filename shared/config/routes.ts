import { suggest } from '../parse.ts'
import { type Config, DEFAULT_MODEL, type Lane, type Model } from './schema.ts'

/** One model on one lane. */
export interface Route {
  key: string
  lane: Lane
  /** Our name for the model. */
  name: string
  model: Model
}

export const routesOn = (lane: Lane): Route[] =>
  Object.entries(lane.models).map(([name, model]) => ({ key: `${lane.name}: ${name}`, lane, name, model }))

/**
 * Where a request for `model` may go: the lanes that serve it, in their configured order, and then those that serve
 * one of its fallbacks. An empty `allowed` allows every lane.
 */
export function routesFor(config: Config, model: string, allowed: readonly string[] = []): Route[] {
  const routes = config.lanes
    .filter(({ name }) => allowed.length === 0 || allowed.includes(name))
    .flatMap(routesOn)
  const names = new Set([model, ...(model === config.model ? config.fallbackModels : [])])
  return [...names].flatMap((name) => routes.filter((route) => route.name === name))
}

export const servedModels = (config: Config): string[] => [
  ...new Set(config.lanes.flatMap((lane) => Object.keys(lane.models))),
]

export function explainNoLane(config: Config, model: string): string {
  if (servedModels(config).includes(model)) return `None of the task's lanes serves the model "${model}".`
  const hint = suggest(model, servedModels(config)) || '.'
  const advice = model === DEFAULT_MODEL ? 'Set OPENROUTER_API_KEY, or set' : 'Check'
  return `No lane serves the model "${model}"${hint} ${advice} "model" and "lanes" in oxfleet.yaml.`
}
