import { childReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { withServer } from '../fleet/connect.ts'
import { nameOf } from '../progress/describe.ts'
import type { CommonFlags } from '../settings.ts'
import { notify, print, printJson } from '../terminal.ts'
import { findReceipt } from './find-receipt.ts'
import { NOT_LIVE } from './status.ts'

const DONE = { approve: 'approved', accept: 'accepted', reject: 'turned down' }

export const decide = (
  verb: keyof typeof DONE,
  id: string,
  flags: CommonFlags & { reason?: string; retry?: boolean; json?: boolean },
) =>
  withServer(flags, async ({ client, isLive }) => {
    const { dispatch, child } = await findReceipt(client, id)
    if (!child) {
      throw new OxfleetError(
        'bad_usage',
        `This takes a child's id. "oxfleet status ${dispatch.id}" lists them.`,
      )
    }
    const { reason, retry } = flags
    const body = { attempt: child.attempt || undefined, reason, retry }
    const now = await client.send('POST', `/chat/children/${child.id}/${verb}`, body, childReceipt)
    if (flags.json) printJson(now)
    else print(`${nameOf(now.taskId)} is ${DONE[verb]}, and is now ${now.state}.`)
    if (!isLive) notify(NOT_LIVE)
    return 0
  })
