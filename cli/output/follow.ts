import type { Client } from '../../client/client.ts'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { landings } from '../../shared/contracts/landing.ts'
import { fleetUsage, laneView } from '../../shared/contracts/lanes.ts'
import { awaitsOperator, mayPass } from '../../shared/lifecycle/blockers.ts'
import { describeSpend } from '../../shared/lifecycle/summarize.ts'
import { every } from '../../shared/runtime/timing.ts'
import { excerpt } from '../../shared/text/text.ts'
import { describeEnd, nameOf } from './describe.ts'
import { describeLaneUsage } from './describe-usage.ts'
import { describeLandings, exitCodeOf, followLandings } from './follow-landings.ts'
import { EXIT, indent, plain, printJson } from './terminal.ts'
import { lineView, liveView, type Row } from './views.ts'

export const progressStream = (json: boolean | undefined): NodeJS.WriteStream =>
  json ? process.stderr : process.stdout

/** Follows what is landing of a dispatch, prints how it all stands, and gives the exit code that says so. */
export async function report(
  client: Client,
  id: string,
  json: boolean | undefined,
  signal: AbortSignal,
): Promise<number> {
  const say = (text: string) => void progressStream(json).write(`${plain(text)}\n`)
  const { lands: movesCheckout } = await client.dispatch(id)
  const { items: all } = await client.get(`/fleet/landings?dispatchId=${id}`, landings)
  const items = all.filter(({ state }) => state !== 'discarded')
  const landed = await followLandings(client, { items, say, signal, movesCheckout })
  const dispatch = await client.dispatch(id)
  const children = await client.children(id)
  const usage = await client.get(`/fleet/usage?dispatchId=${id}`, fleetUsage)
  const lanes = usage.items.length > 1 ? `${describeLaneUsage(usage)}\n\n` : ''
  progressStream(json).write(`\n${plain(lanes + describeEnd(dispatch, children))}\n`)
  if (landed.length > 0) say(describeLandings(landed))
  if (json) printJson({ dispatch, children })
  if (dispatch.state === 'completed') return movesCheckout ? exitCodeOf(landed) : EXIT.completed
  return dispatch.state === 'quota-blocked' || awaitsOperator(dispatch, children)
    ? EXIT.needsUser
    : EXIT.incomplete
}

/** What somebody who is watching could act on at once. */
function describeNews({ taskId }: Row, event: StreamEvent): string | undefined {
  const id = event.childId?.slice(0, 8)
  if (event.type === 'attempt.judged' && event.data.error)
    return `${nameOf(taskId)}: attempt ${event.data.attempt} was not accepted.\n${indent(excerpt(event.data.error.message.trim(), 600))}`
  if (event.type === 'child.changed' && event.data.blockedBy?.code === 'needs_input')
    return `${nameOf(taskId)} asks:\n${indent(event.data.blockedBy.message)}\nTo answer: oxfleet answer ${id} TEXT`
  return undefined
}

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
    const news = row && describeNews(row, event)
    if (news) view.say(news)
    if (row && event.type === 'harness.tool') row.activity = `${event.data.tool} ${event.data.title}`
  }

  let blockedLooks = 0
  async function look(): Promise<void> {
    const dispatch = await client.dispatch(id)
    footer = describeSpend(dispatch)
    view.backlog(dispatch.backlog?.blockedBy?.message)
    // Their usage is not shown here, and need not be summed.
    view.lanes((await client.get(`/fleet/lanes?since=${new Date().toISOString()}`, pageOf(laneView))).items)
    // What is held for machines comes back when they go.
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
