import type { Client } from '../../client/client.ts'
import { awaitsOperator, mayPass } from '../../shared/blockers.ts'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { laneView } from '../../shared/contracts/lanes.ts'
import { describeSpend } from '../../shared/summarize.ts'
import { every } from '../../shared/timing.ts'
import { lineView, liveView, type Row } from './views.ts'

/** Shows a dispatch's progress until it is final, nothing more can run without the user, or `signal` aborts. */
export async function follow(
  client: Client,
  id: string,
  out: NodeJS.WriteStream,
  signal: AbortSignal,
): Promise<void> {
  if (signal.aborted) return
  const view = out.isTTY && process.env.TERM !== 'dumb' ? liveView(out) : lineView(out)
  const rows = new Map<string | null, Row>()
  const enough = new AbortController()
  const leave = () => enough.abort()
  signal.addEventListener('abort', leave)
  let footer = ''

  function onEvent(event: StreamEvent): void {
    if (event.type === 'child.created') rows.set(event.childId, { ...event.data, activity: '' })
    const row = rows.get(event.childId)
    if (row && event.type === 'child.changed') view.changed(Object.assign(row, event.data), event.data)
    if (row && event.type === 'harness.tool') row.activity = `${event.data.tool} ${event.data.title}`
  }

  let blockedLooks = 0
  async function look(): Promise<void> {
    const dispatch = await client.dispatch(id)
    footer = describeSpend(dispatch)
    view.backlog(dispatch.backlog?.blockedBy?.message)
    // Their usage is not shown here, and need not be summed.
    view.lanes((await client.get(`/fleet/lanes?since=${new Date().toISOString()}`, pageOf(laneView))).items)
    // What is held for VMs comes back when they go.
    const endsByItself =
      dispatch.compute.heldUsd > 0 ||
      [...rows.values()].some(({ blockedBy }) => blockedBy && mayPass(blockedBy))
    // A ceiling that was just raised takes admission a moment to notice.
    const isStuck =
      dispatch.state === 'quota-blocked' ? !endsByItself : awaitsOperator(dispatch, [...rows.values()])
    blockedLooks = isStuck ? blockedLooks + 1 : 0
    if (blockedLooks === 3) leave()
  }

  const draw = async () => view.draw([...rows.values()], footer)
  const drawing = every(100, draw, () => {})
  const looking = every(1000, look, () => {})
  try {
    await client.events(`/chat/dispatches/${id}/events`, onEvent, enough.signal)
    if (!signal.aborted) await look()
  } finally {
    signal.removeEventListener('abort', leave)
    void looking.stop()
    await drawing.stop()
    await draw()
    view.close()
  }
}
