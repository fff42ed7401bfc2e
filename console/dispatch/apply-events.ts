import type { StreamEvent } from '../../shared/contracts/events.ts'
import type { Overview } from '../../shared/contracts/overview.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { nameConcerns } from '../../shared/lifecycle/concerns.ts'

/** A child that no event touches stays the same object, so it is not drawn again. */
export function applyToDispatch(overview: Overview, events: StreamEvent[]): Overview {
  const children = new Map(overview.children.map((child) => [child.id, child]))
  const dispatch = { ...overview.dispatch, counts: { ...overview.dispatch.counts } }
  for (const event of events) {
    if (event.type === 'dispatch.changed') {
      Object.assign(dispatch, event.data)
      if (isFinal(dispatch.state)) dispatch.finishedAt ??= event.at
    }
    if (event.type === 'backlog.changed') dispatch.backlog &&= { ...dispatch.backlog, ...event.data }
    if (event.type === 'child.created' && event.childId) {
      const { childId: id, at, data } = event
      children.set(id, { id, ...data, branch: null, concerns: '', spans: [{ state: data.state, at }] })
      dispatch.counts[data.state] += 1
    }
    const child = children.get(event.childId ?? '')
    if (!child || event.type !== 'child.changed') continue
    const { state = child.state, result } = event.data
    const spans = state === child.state ? child.spans : [...child.spans, { state, at: event.at }]
    dispatch.counts[child.state] -= 1
    dispatch.counts[state] += 1
    const made = result && { branch: result.branch, concerns: nameConcerns(result.concerns) }
    children.set(child.id, { ...child, ...event.data, spans, ...made })
  }
  return { ...overview, dispatch, children: [...children.values()] }
}
