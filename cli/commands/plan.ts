import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { stringify } from 'yaml'
import type { Client } from '../../client/client.ts'
import { childReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { rehearsal } from '../../shared/contracts/rehearsal.ts'
import { OxfleetError, unlessCode } from '../../shared/errors/errors.ts'
import { titleOf } from '../../shared/planning/plan.ts'
import { quoteForShell } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { withServer } from '../fleet/connect.ts'
import { currentRepository } from '../input/find-repository.ts'
import { type Overrides, readTaskFile, toTasksRequest } from '../input/requests.ts'
import { type CommonFlags, loadSettings } from '../input/settings.ts'
import { describePreview } from '../output/describe.ts'
import { notify, show } from '../output/terminal.ts'
import { describeOrder, rehearseHere } from './dry-run.ts'
import { findChild, withWholeGoalId } from './find-receipt.ts'
import { seeThrough } from './see-through.ts'

type PlanFlags = CommonFlags & Overrides & { out?: string; from?: string }

/** Sends a read-only harness into the repository, and writes the tasks that it hands in to a new file. */
export async function plan(objective: string | undefined, flags: PlanFlags): Promise<number> {
  const { out, from } = flags
  if ((objective === undefined) === (from === undefined))
    throw new OxfleetError('bad_usage', 'Give either an objective, in quotes, or --from.')
  if (out !== undefined && (existsSync(out) || !existsSync(dirname(out))))
    throw new OxfleetError(
      'bad_usage',
      `--out needs a new file in a folder that exists, and ${out} is not one.`,
    )
  if (objective === undefined) return withServer(flags, ({ client }) => deliver(client, from ?? '', flags))

  const settings = loadSettings(flags)
  const task = { id: 'plan', title: `Plan: ${titleOf(objective)}`, prompt: objective, action: 'plan' }
  const request = toTasksRequest([task], await withWholeGoalId(flags))
  return seeThrough(settings, flags, {
    async check() {
      const { refusal } = await rehearseHere(settings, request)
      if (refusal) throw new OxfleetError(refusal.code, refusal.message)
    },
    async begin(client) {
      const dispatch = await client.send('POST', '/chat/dispatches', request, dispatchReceipt)
      notify(`A harness reads ${dispatch.repository}, for at most ${formatUsd(dispatch.costCeilingUsd)}.`)
      return dispatch
    },
    onCompleted: (client, id) => deliver(client, id, flags),
  })
}

function findFreeName(n = 1): string {
  const name = n === 1 ? 'plan.yaml' : `plan-${n}.yaml`
  return existsSync(name) ? findFreeName(n + 1) : name
}

async function deliver(client: Client, id: string, flags: PlanFlags): Promise<number> {
  const { dispatch, child } = await findChild(client, id)
  const { plan, summary } = child.result ?? {}
  if (!plan)
    throw new OxfleetError('no_plan', `The child ${child.id} has made no plan. It is ${child.state}.`)
  const file = flags.out ?? findFreeName()
  const { repository, baseRef, goalId } = dispatch
  const isHere = repository === currentRepository()
  const own = { ...(!isHere && { repository }), baseRef, ...(goalId && { goalId }) }
  const text = stringify(own, { lineWidth: 0 }) + plan
  await writeFile(file, text, { flag: 'wx' })
  await client
    .send('POST', `/chat/children/${child.id}/dismiss`, {}, childReceipt)
    .catch(unlessCode('forbidden'))

  const found = await client.send('POST', '/chat/dispatches/dry-run', readTaskFile(file, {}), rehearsal)
  const parts = [
    `\n${summary}`,
    describeOrder(found),
    describePreview(found.preview, repository),
    `Planning cost ${formatUsd(dispatch.chargedUsd)}. The plan is in ${file}, and nothing has started. Edit it as you like, and then:\n  oxfleet run ${quoteForShell(file)}`,
  ]
  return show(flags, { file, plan: text, preview: found.preview }, parts.join('\n\n'))
}
