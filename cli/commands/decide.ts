import { randomUUID } from 'node:crypto'
import { childReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { NOT_LIVE, withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { nameOf } from '../output/describe.ts'
import { notify, show } from '../output/terminal.ts'
import { findChild } from './find-receipt.ts'

const DONE = { approve: 'approved', accept: 'accepted', reject: 'turned down' }

export const decide = (
  verb: keyof typeof DONE,
  id: string,
  flags: CommonFlags & { attempt?: number; reason?: string; retry?: boolean; json?: boolean },
) =>
  withServer(flags, async ({ client, isLive }) => {
    const { child } = await findChild(client, id)
    const { attempt, reason, retry } = flags
    const body = { attempt, reason, retry }
    const now = await client.send('POST', `/chat/children/${child.id}/${verb}`, body, childReceipt)
    show(
      flags,
      now,
      `${nameOf(now.taskId)} is ${DONE[verb]}, and is now ${now.state}.${now.error?.code === 'drained' ? ` ${now.error.message}` : ''}`,
    )
    if (!isLive) notify(NOT_LIVE)
    return 0
  })

export const answer = (
  id: string,
  text: string | undefined,
  flags: CommonFlags & { message?: string; json?: boolean },
) => {
  const content = text ?? flags.message
  if (content === undefined)
    throw new OxfleetError('bad_usage', 'Give the answer after the id, or with --message.')
  return withServer(flags, async ({ client, isLive }) => {
    const { child } = await findChild(client, id)
    const now = await client.send(
      'POST',
      `/chat/children/${child.id}/answer`,
      { id: randomUUID(), content },
      childReceipt,
    )
    show(flags, now, `${nameOf(now.taskId)} has its answer.`)
    if (!isLive) notify(NOT_LIVE)
    return 0
  })
}
