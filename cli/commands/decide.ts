import { randomUUID } from 'node:crypto'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { childReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { NOT_LIVE, withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { nameOf } from '../output/describe.ts'
import { notify, print, show } from '../output/terminal.ts'
import { findChild, findReceipt } from './find-receipt.ts'

const CONFIRM_MS = 30_000

export const cancel = (id: string, flags: CommonFlags & { drain?: boolean }) =>
  withServer(flags, async ({ client, isLive, signal }) => {
    const { dispatch, child } = await findReceipt(client, id)
    if (child && flags.drain) {
      throw new OxfleetError('bad_usage', '--drain is for a dispatch, and this is the id of a child.')
    }
    const before = child ?? dispatch
    const name = `${child ? 'Child' : 'Dispatch'} ${before.id}`
    if (isFinal(before.state)) {
      print(`${name} was already ${before.state}.`)
      return 0
    }

    const path = `/chat/${child ? 'children' : 'dispatches'}/${before.id}`
    const receipt = (child ? childReceipt : dispatchReceipt).transform(({ state }) => state)
    const body = child ? {} : { mode: flags.drain ? 'drain' : 'checkpoint' }
    let state = await client.send('POST', `${path}/cancel`, body, receipt)
    const until = Date.now() + (isLive && !flags.drain ? CONFIRM_MS : 0)
    while (!isFinal(state) && Date.now() < until && !signal.aborted) {
      await pause(100)
      state = await client.get(path, receipt)
    }
    const pending = !isLive
      ? 'ends at the next start of the server'
      : flags.drain
        ? 'ends when its running children do'
        : 'ends once every host has let go, and finished work and claims are settled with the repository'
    print(isFinal(state) ? `${name} is ${state}.` : `${name} starts nothing more, and ${pending}.`)
    const children = child ? [await client.get(path, childReceipt)] : await client.children(dispatch.id)
    for (const { taskId, state, error } of children) {
      if (state === 'cancelled' && error) print(`${taskId}: ${error.message}`)
    }
    return 0
  })

const DONE = { approve: 'approved', accept: 'accepted', reject: 'turned down' }

/** Posts the operator's word to a child, and says what came of it. */
const tell = (
  id: string,
  flags: CommonFlags,
  verb: string,
  bodyFor: (child: ChildReceipt) => object,
  describe: (now: ChildReceipt) => string,
) =>
  withServer(flags, async ({ client, isLive }) => {
    const { child } = await findChild(client, id)
    const now = await client.send('POST', `/chat/children/${child.id}/${verb}`, bodyFor(child), childReceipt)
    show(flags, now, describe(now))
    if (!isLive) notify(NOT_LIVE)
    return 0
  })

export function decide(
  verb: keyof typeof DONE,
  id: string,
  flags: CommonFlags & { attempt?: number; reason?: string; retry?: boolean },
) {
  const { attempt, reason, retry } = flags
  return tell(
    id,
    flags,
    verb,
    () => ({ attempt, reason, retry }),
    ({ taskId, state, error }) => {
      const drained = error?.code === 'drained' ? ` ${error.message}` : ''
      return `${nameOf(taskId)} is ${DONE[verb]}, and is now ${state}.${drained}`
    },
  )
}

export function answer(
  id: string,
  text: string | undefined,
  flags: CommonFlags & { message?: string; question?: string },
) {
  const content = text ?? flags.message
  if (content === undefined)
    throw new OxfleetError('bad_usage', 'Give the answer after the id, or with --message.')
  let asked = ''
  function toAnswer({ blockedBy }: ChildReceipt) {
    asked = blockedBy?.message ?? ''
    const question = asked.startsWith(flags.question ?? '') ? asked : flags.question
    return { id: randomUUID(), content, question }
  }
  return tell(
    id,
    flags,
    'answer',
    toAnswer,
    ({ taskId }) => `${nameOf(taskId)} has its answer to: ${clip(oneLine(asked), 200)}`,
  )
}
