import { getBlob } from '../../db/checkpoints/blobs.ts'
import { restoreBase } from '../../db/checkpoints/restore-work.ts'
import { staleGeneration } from '../../db/leases/leases.ts'
import { giveBack, readPeerLease } from '../../db/leases/peer-leases.ts'
import { readSources, type Sources } from '../../db/leases/read-sources.ts'
import { sealPacket } from '../../db/leases/seal-packet.ts'
import { storeStart } from '../../db/lifecycle/peer-work.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import type { Grant } from '../../shared/contracts/peers.ts'
import { contains, merge } from '../../shared/git/merge.ts'
import { packFiles } from '../../shared/git/pack-files.ts'
import { describeConflicts } from '../../shared/lifecycle/feedback.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { clip, oneLine, shellQuote } from '../../shared/text/text.ts'
import { buildBrief } from '../handoff/brief.ts'
import { draftPacket } from '../handoff/draft-packet.ts'
import { listStarts } from '../hosts/assignment.ts'
import type { ApiContext } from '../http/context.ts'
import { workKey } from './access.ts'
import { claimTask } from './claim-task.ts'

/** Claims a task, and gives all that the peer needs to work it. `origin` is where the peer reaches this API. */
export async function claim(
  api: ApiContext,
  order: Parameters<typeof claimTask>[2],
  origin: string,
): Promise<Grant> {
  const lease = await claimTask(api.store, api.config, order)
  return toGrant(api, lease, origin).catch(async (error) => {
    // A lease of which its peer was told nothing would only keep others waiting. If this fails too, it runs out.
    if (!lease.packet) await giveBack(api.store, lease).catch(() => {})
    throw error
  })
}

async function toGrant(api: ApiContext, lease: LeaseRow, origin: string): Promise<Grant> {
  const { store, config } = api
  const before = await readSources(store.db, lease)
  if (!before.checkpoint) await mergeStart(api, before)
  const sources = before.checkpoint ? before : await readSources(store.db, lease)
  const packet = await sealPacket(store, lease, draftPacket(sources, new Date()))
  if (!packet || !sources.checkpoint) throw staleGeneration(lease.generation)

  const { start, head, conflicts = [] } = sources.checkpoint.manifest
  const isTold = sources.child.feedback?.code === 'follow_up' || head !== start
  const [path, key] = [`${origin}/peers/leases/${lease.id}`, workKey(lease)]
  const [url, uploadUrl, header] = [
    `${path}/source.git`,
    `${path}/artifact`,
    shellQuote(`Authorization: Bearer ${key}`),
  ]
  const instructions = [
    'In a clone of your own, or after "git init":',
    `git -c http.extraHeader=${header} fetch ${shellQuote(url)} ${head} && git switch --detach ${head}`,
    ...(packet.expectedOutput === 'commit'
      ? [
          'Commit your work, and upload it. The answer has the token to return as "artifact", with the commit:',
          `git bundle create - ${start}..HEAD | curl -sS -H ${header} -T - ${shellQuote(uploadUrl)}`,
        ]
      : ['Change nothing, and return your report as "summary".']),
  ]
  return {
    ...(await readPeerLease(store.db, lease.id)),
    packet,
    packetDigest: digestOfJson(packet),
    brief:
      buildBrief(packet, sources, config) +
      (conflicts.length > 0 && !isTold ? `\n\n${describeConflicts(conflicts)}` : ''),
    source: { url, start, head },
    uploadUrl,
    key,
    instructions: instructions.join('\n'),
  }
}

/** Merges its dependencies, as a host would. The peer is not trusted to, since its diff is measured from here. */
async function mergeStart({ store, mirrors }: ApiContext, sources: Sources): Promise<void> {
  const { lease, child, dispatch } = sources
  const base = child.baseCommit ?? dispatch.baseCommit
  const mirror = await restoreBase(store.db, mirrors, child.id)
  const conflicts = new Set<string>()
  let start: string | undefined
  for (const { taskId, commit, bundle } of listStarts(sources, base)) {
    if (bundle) await mirror.unbundle(bundle, () => getBlob(store.db, bundle))
    if (!start || (await contains(mirror, commit, start))) start = commit
    else if (!(await contains(mirror, start, commit))) {
      const merged = await merge(
        mirror,
        { ours: start, theirs: commit },
        `Merge ${clip(oneLine(taskId), 100)}`,
      )
      for (const path of merged.conflicts) conflicts.add(path)
      start = merged.commit
    }
  }
  await storeStart(store, lease, await packFiles(mirror, base, start ?? base), [...conflicts])
}
