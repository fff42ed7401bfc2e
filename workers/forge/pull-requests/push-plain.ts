import Bottleneck from 'bottleneck'
import { OxfleetError } from '../../../shared/errors/errors.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { createRefs } from '../../../shared/git/remote-refs.ts'
import { inBatches } from '../../../shared/runtime/turns.ts'
import { createBranch } from './branches.ts'

/** Each push reads every ref of the remote. After one, branches gather for three times as long as it took, up to this. */
const MAX_REST_MS = 3000

export type PushPlain = (mirror: Mirror, url: string, branch: string, commit: string) => Promise<void>

/** Makes branches in repositories that are on no forge. Only when a shared push fails is each tried alone, to learn why. */
export function openPlainPushes(): PushPlain {
  const alone = new Bottleneck({ maxConcurrent: 4 })
  const pushTogether = inBatches(
    async (url, refs: { mirror: Mirror; ref: string; to: string }[]) =>
      refs[0] && createRefs(refs[0].mirror, url, refs),
    (tookMs) => Math.min(3 * tookMs, MAX_REST_MS),
  )
  return async (mirror, url, branch, commit) => {
    if (await pushTogether(url, { mirror, ref: `refs/heads/${branch}`, to: commit })) return
    if (await alone.schedule(createBranch, { mirror, url }, branch, commit))
      throw new OxfleetError('branch_taken', `The branch ${branch} already exists at another commit.`)
  }
}
