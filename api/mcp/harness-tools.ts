import { noteDelegation } from '../../db/dispatches/delegate.ts'
import { noteAlreadyDone, noteQuestion } from '../../db/dispatches/questions.ts'
import { getChildRow } from '../../db/dispatches/read-children.ts'
import { getDispatchRow } from '../../db/dispatches/read-dispatches.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { readSecrets } from '../../shared/config/secrets.ts'
import { HARNESS_TOOLS } from '../../shared/contracts/delegation.ts'
import { mayDelegate } from '../../shared/planning/delegation.ts'
import { Redactor } from '../../shared/redact.ts'
import { count } from '../../shared/text.ts'
import type { ApiContext } from '../api-context.ts'

import type { Offer } from './tools.ts'

export async function offerHarnessTools(
  offer: Offer,
  { store, config, env }: ApiContext,
  lease: LeaseRow,
  onHandover: () => void,
) {
  const { repository } = await getDispatchRow(store.db, lease.dispatchId)
  const redactor = new Redactor(Object.values(readSecrets(config, repository, env).harness))
  const hidden = <Input>(input: Input): Input => JSON.parse(redactor.stringify(input))
  const { delegate, ask, already_done } = HARNESS_TOOLS
  const tool = offer('delegate', delegate.description, delegate.input, async ({ tasks }) => {
    await noteDelegation(store, lease, hidden(tasks), config)
    onHandover()
    return `Handed over ${count(tasks.length, 'task')}. Their results follow.`
  })
  if (!mayDelegate(config, await getChildRow(store.db, lease.childId))) tool.disable()
  offer('ask', ask.description, ask.input, async ({ question }) => {
    await noteQuestion(store, lease, hidden(question))
    onHandover()
    return 'The question has been put. Its answer follows.'
  })
  offer('already_done', already_done.description, already_done.input, async (claim) => {
    await noteAlreadyDone(store, lease, hidden(claim))
    return 'Noted. It counts if no file is changed and validation passes.'
  })
}
