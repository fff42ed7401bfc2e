import { type Goal, goal as goalShape } from '../../shared/contracts/goals.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { clip, oneLine } from '../../shared/text.ts'
import { findForgeRepository } from '../backlog-request.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../settings.ts'
import { indent, print, printJson, table } from '../terminal.ts'
import { findById } from './find-by-id.ts'

const describeGoal = ({ id, repository, version, objective }: Goal): string =>
  `Goal ${id}, version ${version}, for ${repository}\n${indent(objective)}`

/** Lists goals or shows one. With an objective, it stores a new one or changes that one. */
export async function goal(
  id: string | undefined,
  flags: CommonFlags & { objective?: string; repo?: string; json?: boolean },
): Promise<number> {
  const { objective } = flags
  const isNew = id === undefined && objective !== undefined
  if (flags.repo !== undefined && !isNew)
    throw new OxfleetError('bad_usage', '--repo is for a new goal, with --objective.')
  const repository = isNew ? await findForgeRepository(flags.repo) : undefined
  const show = (value: object, text: string) => {
    if (flags.json) printJson(value)
    else print(text)
    return 0
  }
  return withServer(
    flags,
    async ({ client }) => {
      if (isNew) {
        const made = await client.send('POST', '/goals', { repository, objective }, goalShape)
        return show(made, describeGoal(made))
      }
      const items = await client.list('/goals', goalShape)
      if (id === undefined) {
        const rows = items.map(({ id, repository, objective }) => [
          id,
          repository,
          clip(oneLine(objective), 80),
        ])
        return show(
          { items },
          rows.length > 0 ? table([['GOAL', 'REPOSITORY', 'OBJECTIVE'], ...rows]) : 'There are no goals yet.',
        )
      }
      const found = findById(items, id, 'goal')
      const now =
        objective === undefined
          ? found
          : await client.send('PATCH', `/goals/${found.id}`, { objective }, goalShape)
      return show(now, describeGoal(now))
    },
    { mayBeFirst: isNew },
  )
}
