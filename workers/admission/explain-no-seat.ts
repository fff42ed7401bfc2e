import type { ReadyHost } from '../../db/hosts/read-hosts.ts'
import { mayPass } from '../../shared/blockers.ts'
import { type Blocker, blockedBy } from '../../shared/contracts/receipts.ts'
import { explainShortage } from '../../shared/planning/host-capacity.ts'
import { clip } from '../../shared/text.ts'

interface Lack {
  /** Of the standing hosts that could take the child. */
  slots: number
  lacksSandbox: boolean
  /** The capabilities that it needs, when no host has them all. */
  unreported: readonly string[]
  onlyJoined: boolean | undefined
  /** A host that has a free slot, and takes no lease for it. */
  short: Pick<ReadyHost, 'name' | 'shortage'> | undefined
  resting: { name: string; restsUntil: Date | null } | undefined
  ofCloud: Blocker | undefined
}

/** A cloud's reason says the most, unless it needs the user while a slot elsewhere will come free by itself. */
export function explainNoSeat({
  slots,
  lacksSandbox,
  unreported,
  onlyJoined,
  short,
  resting,
  ofCloud,
}: Lack): Blocker {
  if (ofCloud && (slots === 0 || mayPass(ofCloud))) return ofCloud
  if (short?.shortage) return explainShortage(short.name, short.shortage)
  if (lacksSandbox)
    return blockedBy('capability_unavailable', 'No connected host has a sandbox.', { resource: 'sandbox' })
  if (unreported.length > 0 && !resting) {
    const scope = clip(unreported.join(', '), 300)
    return blockedBy(
      'capability_unavailable',
      `No profile has ${scope}, and no connected host has reported it.`,
      {
        resource: 'host',
        scope,
      },
    )
  }
  const message = [
    slots > 0
      ? `All ${slots} host slots are in use.`
      : !resting && `No ${onlyJoined ? 'joined ' : ''}host is connected.`,
    resting && `The host ${resting.name} rests, because one lease after another failed on it.`,
    ofCloud?.message,
  ]
  return blockedBy('capacity_deferred', message.filter(Boolean).join(' '), {
    resource: 'host_slots',
    limit: slots,
    used: slots,
    needed: 1,
    retryAt: resting?.restsUntil?.toISOString() ?? null,
  })
}
