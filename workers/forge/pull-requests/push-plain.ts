import Bottleneck from 'bottleneck'
import { OxfleetError } from '../../../shared/errors.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { createRefs } from '../../../shared/git/remote-refs.ts'
import { inBatches } from '../../../shared/turns.ts'
import { createBranch } from './branches.ts'

/** Each push reads every ref of the remote. After one, branches gather for three times as long as it took, up to this. */
const MAX_REST_MS = 3000

const alone = new Bottleneck({ maxConcurrent: 4 })

const pushTogether = inBatches(
  async (url, refs: { mirror: Mirror; ref: string; to: string }[]) =>
    refs[0] && createRefs(refs[0].mirror, url, refs),
  (tookMs) => Math.min(3 * tookMs, MAX_REST_MS),
)

/** Makes a branch in a repository that is on no forge. Only when the shared push fails is it tried alone, to learn why. */
export async function pushPlain(mirror: Mirror, url: string, branch: string, commit: string): Promise<void> {
  if (await pushTogether(url, { mirror, ref: `refs/heads/${branch}`, to: commit })) return
  if (await alone.schedule(createBranch, { mirror, url }, branch, commit))
    throw new OxfleetError('branch_taken', `The branch ${branch} already exists at another commit.`)
}
