import { z } from 'zod'
import { collect } from '../../runtime/turns.ts'
import type { Intentions, Obstacle } from '../contract/forge.ts'
import { unlessForbidden, unlessMissing } from '../contract/forge-error.ts'
import { probePermissions } from '../rest/probe.ts'
import { EXPIRING } from '../transport/transport.ts'
import type { GitHubApi } from './api.ts'
import { GitHubChecks } from './checks.ts'

const pattern = z.object({ operator: z.string(), pattern: z.string(), negate: z.boolean().optional() })
const rule = z.object({
  type: z.string(),
  ruleset_id: z.int(),
  parameters: pattern.optional().catch(undefined),
})
type Rule = z.infer<typeof rule>

const fatal = (text: string): Obstacle => ({ isFatal: true, text })
const limit = (text: string): Obstacle => ({ isFatal: false, text })

const SIGN = 'Give the repository a signingKey.'

export async function findObstacles(api: GitHubApi, intentions: Intentions): Promise<Obstacle[]> {
  const { transport, location } = api.opening
  const { base, branch, signs } = intentions
  const obstacles = await probePermissions(api, intentions)
  obstacles.push(...(await judgeRules(api, branch, (one) => judgeBranchRule(one, intentions))))
  const unsigned = limit(
    `A rule of ${base} asks for signed commits, so a pull request may not be mergeable. ${SIGN}`,
  )
  obstacles.push(
    ...(await judgeRules(api, base, ({ type }) =>
      type === 'required_signatures' && !signs ? unsigned : undefined,
    )),
  )
  if (!(await new GitHubChecks(api).list(encodeURIComponent(base))))
    obstacles.push(
      limit(
        'It cannot read checks, so a failing one is not followed up. Let it read Actions and commit statuses.',
      ),
    )
  if (transport.scopes && !transport.scopes.includes('workflow'))
    obstacles.push(
      limit('It lacks the scope "workflow", so work that changes .github/workflows cannot be pushed.'),
    )
  if (!location.forge.app && (await transport.credentials.token()).startsWith('ghs_'))
    obstacles.push(limit(EXPIRING))
  return obstacles
}

/** A free plan and an old server have no rulesets, and refuse the question. */
async function judgeRules(api: GitHubApi, branch: string, judge: (rule: Rule) => Obstacle | undefined) {
  const ifThere = <T>(read: Promise<T>) => read.catch(unlessMissing).catch(unlessForbidden)
  const rules = await ifThere(
    collect(api.list(`${api.root}/rules/branches/${encodeURIComponent(branch)}`, rule)),
  )
  const obstacles: Obstacle[] = []
  for (const one of rules ?? []) {
    const obstacle = judge(one)
    if (!obstacle) continue
    const ruleset = z.object({ current_user_can_bypass: z.string().optional() })
    const { current_user_can_bypass: bypass } =
      (await ifThere(api.get(`${api.root}/rulesets/${one.ruleset_id}`, ruleset))) ?? {}
    if (bypass !== 'always' && bypass !== 'exempt') obstacles.push(obstacle)
  }
  return obstacles
}

function judgeBranchRule(
  { type, parameters }: Rule,
  { branch, email, signs }: Intentions,
): Obstacle | undefined {
  const forbids = (what: string) => `A rule for the branches under oxfleet/ forbids ${what}`
  switch (type) {
    case 'creation':
      return fatal(`${forbids('making them')}. Exclude oxfleet/** from it.`)
    case 'required_signatures':
      return signs ? undefined : fatal(`${forbids('unsigned commits')}. ${SIGN}`)
    case 'branch_name_pattern':
      return isBroken(parameters, branch)
        ? fatal(`${forbids('such names')}. Exclude oxfleet/** from it.`)
        : undefined
    case 'commit_author_email_pattern':
    case 'committer_email_pattern':
      return isBroken(parameters, email)
        ? fatal(`${forbids(`commits by ${email}`)}. Give the repository a commitAuthor.`)
        : undefined
    case 'update':
    case 'pull_request':
      return limit(`${forbids('pushing to them again')}, so no follow-up can be published.`)
    case 'required_linear_history':
      return limit(`${forbids('merge commits')}, so none can be restacked or take its base in.`)
    default:
      return undefined
  }
}

function isBroken(given: Rule['parameters'], text: string): boolean {
  if (!given) return false
  const { operator, pattern, negate = false } = given
  const tests: Record<string, () => boolean> = {
    starts_with: () => text.startsWith(pattern),
    ends_with: () => text.endsWith(pattern),
    contains: () => text.includes(pattern),
    regex: () => new RegExp(pattern).test(text),
  }
  try {
    return tests[operator]?.() === negate
  } catch {
    // GitHub's expressions are RE2's, of which JavaScript cannot read all.
    return false
  }
}
