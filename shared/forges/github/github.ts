import type { Forge } from '../contract/forge.ts'
import type { Opening } from '../rest/api.ts'
import { GitHubApi } from './api.ts'
import { GitHubIssues } from './issues.ts'
import { findObstacles } from './obstacles.ts'
import { GitHubPulls } from './pulls.ts'

/** GitHub, and GitHub Enterprise. */
export function openGitHub(opening: Opening): Forge {
  const api = new GitHubApi(opening)
  return {
    issues: new GitHubIssues(api),
    pulls: new GitHubPulls(api),
    describe: () => api.describe(),
    canWrite: (login) => api.canWrite(login),
    findObstacles: (intentions) => findObstacles(api, intentions),
  }
}
