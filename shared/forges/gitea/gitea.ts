import type { Forge } from '../contract/forge.ts'
import type { Opening } from '../rest/api.ts'
import { probePermissions } from '../rest/probe.ts'
import { GiteaApi } from './api.ts'
import { GiteaIssues } from './issues.ts'
import { GiteaPulls } from './pulls.ts'

/** Gitea, and Forgejo. Only administrators may read their branch protections. */
export function openGitea(opening: Opening): Forge {
  const api = new GiteaApi(opening)
  return {
    issues: new GiteaIssues(api),
    pulls: new GiteaPulls(api),
    describe: () => api.describe(),
    canWrite: (login) => api.canWrite(login),
    findObstacles: (intentions) => probePermissions(api, intentions),
  }
}
