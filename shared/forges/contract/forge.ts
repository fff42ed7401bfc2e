import type { IssueTracker } from './issues.ts'
import type { PullRequests } from './pulls.ts'

export interface Description {
  defaultBranch: string
  /** The account cannot write. A token of an account that can may still be unable to. */
  isReadOnly: boolean
  isArchived: boolean
  hasIssues: boolean
  hasPullRequests: boolean
}

/** What Oxfleet is going to do, which a repository's rules may forbid. */
export interface Intentions {
  base: string
  /** One of the branches that it makes. */
  branch: string
  email: string
  signs: boolean
  worksIssues: boolean
}

export interface Obstacle {
  /** No work could be published. Any other only limits what can be done with a pull request. */
  isFatal: boolean
  text: string
}

/**
 * One repository on a forge. Every method throws an `OxfleetError`. A write that fails with `forge_unavailable` may have
 * been made all the same, so the caller looks before it tries again.
 */
export interface Forge {
  issues: IssueTracker
  pulls: PullRequests
  describe(): Promise<Description>
  /** Whether the account may push to the repository. */
  canWrite(login: string): Promise<boolean>
  /** The permissions that the token lacks, and the rules that are in the way. It changes nothing. */
  findObstacles(intentions: Intentions): Promise<Obstacle[]>
}
