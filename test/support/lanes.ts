import { laneFor, MODEL, startProvider } from './provider.ts'

/**
 * What is learnt about a lane outlasts a test, so each test gets a model of its own name, lanes `NAME-0`, `NAME-1`, …
 * with a provider each, and the profiles `NAME` (OpenCode) and `NAME-sh`. `specs` has each one's list of lane settings.
 */
export async function startScenes(specs) {
  const config = { lanes: [], profiles: [] }
  const providers = {}
  for (const [model, settings] of Object.entries(specs)) {
    providers[model] = await Promise.all(settings.map(() => startProvider()))
    for (const [n, { prices, serves = model, ...more }] of settings.entries()) {
      const lane = laneFor(providers[model][n], prices, `${model}-${n}`)
      config.lanes.push({ ...lane, models: { [serves]: lane.models[MODEL] }, ...more })
    }
    config.profiles.push(
      { name: model, model },
      { name: `${model}-sh`, model, harness: 'command', command: ['sh'] },
    )
  }
  const stop = () => Promise.all(Object.values(providers).flatMap((all) => all.map((each) => each.stop())))
  return { config, providers, stop }
}

export const laneNamed = async (api, name) =>
  (await api.get('/fleet/lanes')).items.find((lane) => lane.name === name)

export const ledgerOf = async (api, query) =>
  (await api.get(`/fleet/requests?limit=1000&${new URLSearchParams(query)}`)).items
