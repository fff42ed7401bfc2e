import { hasCode, messageOf } from '../../errors/errors.ts'
import type { Intentions, Obstacle } from '../contract/forge.ts'
import type { RestApi } from './api.ts'

/**
 * No forge says what a token may do. So it is asked for a pull request from a branch that is not there, and for an issue with
 * no title. It refuses both, and its refusal tells whether the token got as far as that.
 */
export async function probePermissions(
  api: RestApi,
  { base, branch, worksIssues }: Intentions,
): Promise<Obstacle[]> {
  const { transport, location } = api.opening
  const probes = [
    {
      path: 'pulls',
      body: { title: 'A check of permissions', head: branch, base },
      what: 'open pull requests',
    },
    ...((await api.describe()).hasIssues
      ? [{ path: 'issues', body: { title: '' }, what: 'write to issues' }]
      : []),
  ]
  const obstacles: Obstacle[] = []
  for (const { path, body, what } of probes) {
    const name = `${location.key} may ${what}`
    if (transport.findings.has(name)) continue
    await api.write('POST', `${api.root}/${path}`, body).catch((error) => {
      if (hasCode(error, 'forge_token_refused'))
        obstacles.push({
          isFatal: path === 'pulls' || worksIssues,
          text: `It cannot ${what}. ${messageOf(error)}`,
        })
      else if (hasCode(error, 'forge_refused') || hasCode(error, 'forge_not_found'))
        transport.findings.set(name, true)
      else throw error
    })
  }
  return obstacles
}
