import { join } from 'node:path'
import { locate } from '../../shared/config/repositories.ts'
import { type Goal, goal as goalShape } from '../../shared/contracts/goals.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { isGitUrl, resolveBase } from '../../shared/git/resolve-base.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import { findOrigin, locateGiven } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings } from '../input/settings.ts'
import { indent, show, table } from '../output/terminal.ts'
import { findById } from './find-receipt.ts'
import { changePolicy, describePolicy } from './goal-policy.ts'

const describeGoal = (goal: Goal): string =>
  `Goal ${goal.id}, version ${goal.version}, for ${goal.repository}\n${indent(goal.objective)}\n\n${describePolicy(goal)}`

/** A clone of a repository on a configured forge stands for that one. */
async function findRepository(flags: CommonFlags & { repo?: string }): Promise<string> {
  const { config, dataDir } = loadSettings(flags)
  const given = locateGiven(flags.repo)
  if (isGitUrl(given)) return given
  await resolveBase(given, undefined, new Mirrors(join(dataDir, 'mirrors')).of(given))
  const origin = await findOrigin(given)
  return origin && locate(config, origin) ? origin : given
}

/** Lists goals or shows one. With an objective, it stores a new one or changes that one. */
export async function goal(
  id: string | undefined,
  flags: CommonFlags & {
    objective?: string
    repo?: string
    set?: string[]
    apply?: string | true
    json?: boolean
  },
): Promise<number> {
  const { objective, set } = flags
  if (set && (id === undefined || objective !== undefined))
    throw new OxfleetError('bad_usage', "--set needs a goal's id, and goes without --objective.")
  if (flags.apply && !set)
    throw new OxfleetError('bad_usage', '--apply needs the --set flags that were previewed.')
  const isNew = id === undefined && objective !== undefined
  if (flags.repo !== undefined && !isNew)
    throw new OxfleetError('bad_usage', '--repo is for a new goal, with --objective.')
  const repository = isNew ? await findRepository(flags) : undefined
  return withServer(
    flags,
    async ({ client }) => {
      if (isNew) {
        const made = await client.send('POST', '/goals', { repository, objective }, goalShape)
        return show(flags, made, describeGoal(made))
      }
      const items = await client.list('/goals', goalShape)
      if (id === undefined) {
        const rows = items.map(({ id, repository, objective }) => [
          id,
          repository,
          clip(oneLine(objective), 80),
        ])
        return show(
          flags,
          { items },
          rows.length > 0 ? table([['GOAL', 'REPOSITORY', 'OBJECTIVE'], ...rows]) : 'There are no goals yet.',
        )
      }
      const found = findById(items, id, 'goal')
      if (set) {
        const changed = await changePolicy(client, found, { ...flags, set })
        return changed ? show(flags, changed, describeGoal(changed)) : 0
      }
      const now =
        objective === undefined
          ? found
          : await client.send('PATCH', `/goals/${found.id}`, { objective }, goalShape)
      return show(flags, now, describeGoal(now))
    },
    { mayBeFirst: isNew },
  )
}
