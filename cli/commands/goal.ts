import { join } from 'node:path'
import type { Client } from '../../client/client.ts'
import { locate } from '../../shared/config/repositories.ts'
import { type Goal, goal as goalShape } from '../../shared/contracts/goals.ts'
import { parseJson } from '../../shared/contracts/parse.ts'
import { formatSetting, policy, policyPreview } from '../../shared/contracts/policy.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { splitList } from '../../shared/files/spelling.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { isGitUrl, resolveBase } from '../../shared/git/resolve-base.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import { findOrigin, locateGiven } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings } from '../input/settings.ts'
import { indent, listing, notify, print, printJson, show, table } from '../output/terminal.ts'
import { alignCodex } from './align-codex.ts'
import { findById, listAllGoals } from './find-receipt.ts'

export const describePolicy = (goal: Goal): string =>
  table(policy.keyof().options.map((key) => [key, formatSetting(goal.policy[key])]))

/** `KEY=VALUE`, where the value is JSON, a word or a list. With no value, the setting is cleared. The server checks it. */
function readSetting(setting: string): [string, unknown] {
  const [, key, text] = /^(\w+)=(.*)$/s.exec(setting) ?? []
  if (key === undefined || text === undefined)
    throw new OxfleetError('bad_usage', `--set takes KEY=VALUE, not "${setting}".`)
  if (text === '') return [key, null]
  const json = parseJson(text)
  if (key.startsWith('allowed')) return [key, Array.isArray(json) || json === null ? json : splitList(text)]
  return [key, json !== undefined ? json : text === 'on' ? true : text === 'off' ? false : text]
}

/** Previews a change, and with `apply` makes it. Gives the goal as it was read back, if it was changed. */
async function changePolicy(
  client: Client,
  goal: Goal,
  { set, apply, json }: { set: string[]; apply?: string | true | undefined; json?: boolean | undefined },
): Promise<Goal | undefined> {
  const change = Object.fromEntries(set.map(readSetting))
  const path = `/goals/${goal.id}`
  const preview = await client.send('POST', `${path}/policy/preview`, change, policyPreview)
  const lines = [
    ...preview.changed.map(
      (key) => `${key}: ${formatSetting(goal.policy[key])} -> ${formatSetting(preview.policy[key])}`,
    ),
    ...preview.shortfalls.map(({ message }) => `maxChildren cannot be supplied. ${message}`),
  ]
  const text = `Preview of the change to version ${goal.version}\n${indent(lines.join('\n') || 'Nothing would change.')}\n`
  if (apply === undefined) {
    if (json) printJson(preview)
    else print(`${text}\nNothing is stored yet. To apply it, add: --apply ${preview.previewId}`)
    return undefined
  }
  const previewId = apply === true ? preview.previewId : apply
  await client.send('POST', `${path}/policy`, { previewId, change }, goalShape)
  notify(text)
  return client.get(path, goalShape)
}

const describeGoal = (goal: Goal): string =>
  `Goal ${goal.id}${goal.name && ` (${oneLine(goal.name)})`}${goal.isArchived ? ', archived' : ''}, version ${goal.version}, for ${goal.repository}\n${indent(goal.objective)}\n\n${describePolicy(goal)}`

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
    alignCodex?: boolean
    name?: string
    archive?: boolean
  },
): Promise<number> {
  const { objective, set, name, archive: isArchived } = flags
  if (set && (id === undefined || objective !== undefined))
    throw new OxfleetError('bad_usage', "--set needs a goal's id, and goes without --objective.")
  if (flags.alignCodex && (id === undefined || set || objective !== undefined))
    throw new OxfleetError(
      'bad_usage',
      "--align-codex needs a goal's id, and goes without --set and --objective.",
    )
  if (flags.apply && !set && !flags.alignCodex)
    throw new OxfleetError('bad_usage', '--apply needs the --set flags that were previewed.')
  const isNew = id === undefined && objective !== undefined
  if (flags.repo !== undefined && !isNew)
    throw new OxfleetError('bad_usage', '--repo is for a new goal, with --objective.')
  const repository = isNew ? await findRepository(flags) : undefined
  return withServer({ ...flags, mayBeFirst: isNew }, async ({ client }) => {
    if (isNew) {
      const made = await client.send('POST', '/goals', { repository, objective, name }, goalShape)
      return show(flags, made, describeGoal(made))
    }
    if (id === undefined) {
      const items = await client.list(`/goals?archived=${isArchived === true}`, goalShape)
      const rows = items.map(({ id, repository, objective, name }) => [
        id,
        repository,
        clip(oneLine(name ? `${name}: ${objective}` : objective), 80),
      ])
      return show(
        flags,
        { items },
        listing(['GOAL', 'REPOSITORY', 'OBJECTIVE'], rows, 'There are no goals yet.'),
      )
    }
    const found = findById(await listAllGoals(client), id, 'goal')
    if (flags.alignCodex) return alignCodex(found, flags)
    if (set) {
      const changed = await changePolicy(client, found, { ...flags, set })
      return changed ? show(flags, changed, describeGoal(changed)) : 0
    }
    const now =
      (objective ?? name ?? isArchived) === undefined
        ? found
        : await client.send('PATCH', `/goals/${found.id}`, { objective, name, isArchived }, goalShape)
    return show(flags, now, describeGoal(now))
  })
}
