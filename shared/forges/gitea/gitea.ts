import type { Forge } from '../contract/forge.ts'
import type { Opening } from '../rest/api.ts'
import { probePermissions } from '../rest/probe.ts'
import { GiteaApi } from './api.ts'
import { GiteaIssues } from './issues.ts'
import { GiteaPulls } from './pulls.ts'

const BLIND = {
  isFatal: false,
  text: "A team can only read it, and the token cannot tell that team's members from writers. No comment or review counts until the token's account is an administrator of the repository.",
}

/** Gitea, and Forgejo. Only administrators may read their branch protections. */
export function openGitea(opening: Opening): Forge {
  const api = new GiteaApi(opening)
  return {
    issues: new GiteaIssues(api),
    pulls: new GiteaPulls(api),
    describe: () => api.describe(),
    canWrite: (login) => api.canWrite(login),
    findObstacles: async (intentions) => [
      ...(await probePermissions(api, intentions)),
      ...((await api.canTellWriters()) ? [] : [BLIND]),
    ],
  }
}
