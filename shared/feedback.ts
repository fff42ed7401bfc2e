export const describeConflicts = (paths: readonly string[]): string =>
  `Merging left conflicts in these files, and git's markers were committed with them. Resolve each, keeping what both sides meant:\n${paths.map((path) => `- ${path}`).join('\n')}`

/** The code of the feedback with which a follow-up begins. */
export const FOLLOW_UP = 'follow_up'
/** That of the user's own words, with which a retry begins. */
export const GUIDANCE = 'guidance'
