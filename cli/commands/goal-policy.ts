import type { Client } from '../../client/client.ts'
import { type Goal, goal as goalShape } from '../../shared/contracts/goals.ts'
import { parseJson } from '../../shared/contracts/parse.ts'
import { formatSetting, policy, policyPreview } from '../../shared/contracts/policy.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { splitList } from '../../shared/files/spelling.ts'
import { indent, notify, print, printJson, table } from '../output/terminal.ts'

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
export async function changePolicy(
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
  await client.send(
    'POST',
    `${path}/policy`,
    { previewId: apply === true ? preview.previewId : apply, change },
    goalShape,
  )
  notify(text)
  return client.get(path, goalShape)
}
