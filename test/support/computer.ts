import { afterAll, beforeAll } from 'vitest'
import { makeProject } from './project.ts'
import { turns } from './provider.ts'

/**
 * A fleet for the tests of one `describe`. `prepare` gets the project before it starts. `work` has OpenCode take these
 * steps, and gives its child and what each tool call gave.
 */
export function useFleet(options, prepare = () => {}) {
  const fleet = {
    async work(steps, dispatch = {}) {
      const { provider, api } = fleet
      Object.assign(provider, { script: turns(...steps), requests: [] })
      const { child } = await api.run({ tasks: [{ prompt: 'Work.' }], ...dispatch })
      return { child, results: provider.requests.at(-1)?.results, requests: provider.requests }
    },
  }
  beforeAll(async () => {
    const project = await makeProject(options)
    Object.assign(fleet, project)
    await prepare(project)
    Object.assign(fleet, await project.up())
  })
  afterAll(() => fleet.close())
  return fleet
}

export const call = (tool, input) => ({ calls: [[tool, input]] })
export const together = (...steps) => ({ calls: steps.flatMap(({ calls }) => calls) })
