import type { Client } from '../../client/client.ts'
import {
  describeLandingState,
  isOnItsWay,
  LANDING_STATES,
  type LandingView,
  landings,
  OPEN_LANDING_STATES,
} from '../../shared/contracts/landing.ts'
import { succeeds } from '../../shared/errors/errors.ts'
import { fastForward } from '../../shared/git/fast-forward.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { nameOf } from './describe.ts'
import { EXIT, indent, type Say } from './terminal.ts'

const LOOK_EVERY_MS = 500
/** A queue looks at what has changed every few seconds, and what is held may only be waiting for that. */
const SETTLED_AFTER_LOOKS = 3

export interface Following {
  /** Those that it begins with. */
  items: readonly LandingView[]
  say: Say
  signal: AbortSignal
  /** Somebody has asked for the landing, and so for their checkout to move. */
  movesCheckout: boolean
}

/** Shows landings until none can go further without a person, and gives them as they are then. */
export async function followLandings(client: Client, { items, say, signal, movesCheckout }: Following) {
  const known = new Map(items.map((item) => [item.childId, item]))
  const read = async (path: string) => (await client.get(path, landings)).items
  for (let settledLooks = 0; settledLooks < SETTLED_AFTER_LOOKS && !signal.aborted; ) {
    const open = new Map((await read('/fleet/landings')).map((item) => [item.childId, item]))
    for (const [id, before] of known) {
      if (!OPEN_LANDING_STATES.includes(before.state)) continue
      const [now = before] = open.has(id) ? [open.get(id)] : await read(`/chat/children/${id}/landing`)
      known.set(id, now)
      const isNews = now.state !== 'queued' && now.state !== 'validating' && now.state !== 'staged'
      if (isNews && (now.state !== before.state || now.repairs !== before.repairs))
        say(`${nameOf(now.taskId)}: ${clip(oneLine(describeLandingState(now)), 200)}`)
    }
    const all = [...known.values()]
    const staged = new Map(
      all.flatMap((item) => (item.state === 'staged' ? [[item.repository + item.target, item]] : [])),
    )
    const moved = movesCheckout
      ? await Promise.all([...staged.values()].map((item) => succeeds(fastForward(item, [...open.values()]))))
      : []
    if (!all.some(({ state }) => OPEN_LANDING_STATES.includes(state))) break
    settledLooks = moved.includes(true) || all.some(({ state }) => isOnItsWay(state)) ? 0 : settledLooks + 1
    await pause(LOOK_EVERY_MS, signal)
  }
  return [...known.values()]
}

/** Each cause in full and once, and then the counts. */
export function describeLandings(items: readonly LandingView[]): string {
  const causes = new Map<string, LandingView[]>()
  for (const item of items) {
    const isOpen = item.state !== 'landed' && item.reason
    const flaky =
      item.flaky && `It failed once, and passed when it was run again, so the check is flaky. ${item.flaky}`
    const cause = isOpen || flaky
    if (cause) causes.set(cause, [...(causes.get(cause) ?? []), item])
  }
  const counts = LANDING_STATES.flatMap((state) => {
    const { length } = items.filter((item) => item.state === state)
    return length > 0 ? `${length} ${state}` : []
  })
  const targets = [...new Set(items.map(({ target }) => target))].join(', ')
  return [
    ...[...causes].map(([cause, [first, ...rest]]) => {
      const more = rest.length > 0 ? ` and ${rest.length} more` : ''
      return `${nameOf(first?.taskId ?? '')} (${first?.childId})${more}: ${first?.state}\n${indent(cause)}\n`
    }),
    `Landing on ${targets}: ${counts.join(', ')}.`,
  ].join('\n')
}

export function exitCodeOf(items: readonly LandingView[]): number {
  if (items.every(({ state }) => state === 'landed')) return EXIT.completed
  return items.some(({ state }) => /^(held|paused|staged)$/.test(state)) ? EXIT.needsUser : EXIT.incomplete
}
