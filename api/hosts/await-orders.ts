import { fenceLeases } from '../../db/hosts/membership.ts'
import { listHostLeases } from '../../db/hosts/read-hosts.ts'
import { readSources } from '../../db/leases/read-sources.ts'
import { sealPacket } from '../../db/leases/seal-packet.ts'
import { readSteering } from '../../db/leases/steering.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import type { Assignment, Orders, PollRequest } from '../../shared/contracts/host-protocol.ts'
import { Bell } from '../../shared/runtime/timing.ts'
import { draftPacket } from '../handoff/draft-packet.ts'
import type { ApiContext } from '../http/context.ts'
import { toAssignment } from './assignment.ts'

const STARTS_PER_POLL = 16

/**
 * Waits until what the host holds differs from what it should, or until its next heartbeat is due.
 * Orders are worked out afresh from the leases each time, so none can be lost.
 */
export async function awaitOrders(api: ApiContext, hostId: string, { held }: PollRequest): Promise<Orders> {
  const { store, config, stopping } = api
  const news = new Bell()
  const unsubscribe = store.feed.subscribe(hostId, news.ring)
  const until = Date.now() + heartbeat(config).everyMs
  const holds = new Map(held.map((lease) => [lease.leaseId, lease]))
  try {
    for (;;) {
      const granted = await listHostLeases(store.db, hostId)
      const abandoned = granted.filter(({ id }) => holds.get(id)?.state === 'abandoned')
      if (abandoned.length > 0) {
        await fenceLeases(store, abandoned)
        continue
      }
      const generations = new Map(granted.map(({ id, generation }) => [id, generation]))
      const start = granted
        .filter(({ id, reports }) => !holds.has(id) && reports === 0)
        .slice(0, STARTS_PER_POLL)
      const stop = granted
        .filter(({ id, stopReason }) => stopReason && holds.get(id)?.state !== 'stopping')
        .map(({ id }) => id)
      const drop = held
        .filter((lease) => generations.get(lease.leaseId) !== lease.generation)
        .map(({ leaseId }) => leaseId)
      const childIds = granted.map(({ childId }) => childId)
      const steeringOf = await readSteering(store.db, childIds)
      const tell = granted
        .map(({ id, childId }) => ({ leaseId: id, messages: steeringOf(childId) }))
        .filter(
          ({ leaseId, messages }) => messages.length > (holds.get(leaseId)?.messages ?? messages.length),
        )
      if (
        start.length + stop.length + tell.length + drop.length > 0 ||
        Date.now() >= until ||
        stopping.aborted
      ) {
        const assignments = await Promise.all(start.map((lease) => assign(api, lease)))
        return { start: assignments.flat(), stop, tell, drop }
      }
      await news.wait(until - Date.now(), stopping)
    }
  } finally {
    unsubscribe()
  }
}

async function assign(api: ApiContext, lease: LeaseRow): Promise<Assignment[]> {
  const { store } = api
  const sources = await readSources(store.db, lease)
  const packet = await sealPacket(store, lease, draftPacket(sources, api.config, new Date()))
  return packet ? [toAssignment(packet, sources, api)] : []
}
