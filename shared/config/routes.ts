import { suggest } from '../contracts/parse.ts'
import type { WireName } from '../contracts/wires.ts'
import type { Model } from './models.ts'
import { type Config, DEFAULT_MODEL, type Lane } from './schema.ts'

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

export const speaking = (routes: readonly Route[], wire: WireName): Route[] =>
  routes.filter(({ model }) => model.wires.includes(wire))

/**
 * The routes that OpenCode may take in one format. A lane that prefers another speaks chat only as a stopgap, with
 * no cache or no reasoning, and OpenCode can change format instead.
 */
export const speakingWell = (routes: readonly Route[], wire: WireName): Route[] =>
  speaking(routes, wire).filter(({ model }) => wire !== 'chat' || model.wires[0] === wire)

export const servedModels = (config: Config): string[] => [
  ...new Set(config.lanes.flatMap((lane) => Object.keys(lane.models))),
]

export function explainNoLane(config: Config, model: string): string {
  if (servedModels(config).includes(model)) return `None of the task's lanes serves the model "${model}".`
  const hint = suggest(model, servedModels(config)) || '.'
  const advice = model === DEFAULT_MODEL ? 'Set OPENROUTER_API_KEY, or set' : 'Check'
  return `No lane serves the model "${model}"${hint} ${advice} "model" and "lanes" in oxfleet.yaml.`
}
