import { getProposal, updateProposal } from '../../../db/goals/proposals.ts'
import { getDispatchRow } from '../../../db/store/rows.ts'
import { checkLabels } from '../../../shared/forges/backlog.ts'
import { collect } from '../../../shared/runtime/turns.ts'
import type { SyncJob } from '../../jobs/sync-job.ts'
import { markOf, reach } from '../remote/remote.ts'

/** An earlier try's issue is looked for among this many of the latest. */
const RECENT = 300

/** Makes the issue of a proposal that the operator has approved. */
export const fileProposal: SyncJob = {
  async work(run, id) {
    const { db } = run.store
    const { state, dispatchId, title, body, labels } = await getProposal(db, id)
    if (state !== 'approved') return undefined
    const { forge } = reach(run, (await getDispatchRow(db, dispatchId)).repository)
    const mark = markOf(`proposal ${id}`)
    let issue = (await collect(forge.issues.list({ withClosed: true }), RECENT)).find(({ body }) =>
      body.includes(mark),
    )
    if (!issue) {
      await checkLabels(forge.issues, labels, 'labels')
      issue = await forge.issues.create({ title, body: `${body}\n\n${mark}`, labels })
    }
    const link = { number: issue.number, url: issue.url }
    await run.change(null, (change) =>
      updateProposal(change, id, { state: 'created', issue: link, error: null }),
    )
    return undefined
  },

  /** In the end it goes back to the operator, who can edit it and approve it again. */
  async onSetback(run, id, { error, retryAt }) {
    await run.change(null, (change) =>
      updateProposal(change, id, { error, state: retryAt ? 'approved' : 'proposed' }),
    )
    return undefined
  },
}
