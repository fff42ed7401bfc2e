import { messageOf, OxfleetError, succeeds } from '../errors/errors.ts'
import type { Mirror } from './mirror.ts'

const LIST_TIMEOUT_MS = 60_000
const PUSH_TIMEOUT_MS = 10 * 60_000
const PUSH_FLAGS = ['--quiet', '--no-verify', '--no-follow-tags']
const REFUSAL = /\[remote rejected\]|returned error: 40[13]|Authentication failed|could not read Username/

/** The remote's refs that match, with their commits. */
export async function listRefs(
  mirror: Mirror,
  url: string,
  patterns: string[],
): Promise<Map<string, string>> {
  const listing = await mirror.ask(['ls-remote', '--', url, ...patterns], { timeoutMs: LIST_TIMEOUT_MS })
  return new Map(
    [...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, commit = '', ref = '']) => [ref, commit]),
  )
}

export const findRef = async (mirror: Mirror, url: string, ref: string): Promise<string | undefined> =>
  (await listRefs(mirror, url, [ref])).get(ref)

export interface Swap {
  ref: string
  /** Undefined when the ref must not exist. */
  from: string | undefined
  /** Undefined deletes it. */
  to: string | undefined
}

/**
 * Compare-and-swap on a remote's ref, which gives what the ref holds afterwards: `to`, or another writer's commit.
 * A failure says nothing by itself, as an answer can be lost and Gitea reports a lost race as an error of its own, so
 * the ref is read back. A second try is harmless even while the first is still running.
 */
export async function swapRef(
  mirror: Mirror,
  url: string,
  { ref, from, to }: Swap,
): Promise<string | undefined> {
  const flags = [...PUSH_FLAGS, `--force-with-lease=${ref}:${from ?? ''}`]
  try {
    await mirror.git(['push', ...flags, '--', url, `${to ?? ''}:${ref}`], { timeoutMs: PUSH_TIMEOUT_MS })
    return to
  } catch (error) {
    const found = await findRef(mirror, url, ref).catch(() => from)
    if (found !== from) return found
    if (!REFUSAL.test(messageOf(error))) throw error
    // A race that is lost to a writer who has not finished leaves the ref as it was.
    if (/cannot lock ref|failed to update ref|reference already exists/i.test(messageOf(error))) throw error
    const name = ref.replace(/^refs\/heads\//, 'the branch ')
    throw new OxfleetError('push_refused', `The repository refused ${name}:\n${messageOf(error)}`)
  }
}

/** Makes refs that must not exist, in one push. False when that failed for any of them, which says nothing of the others. */
export function createRefs(
  mirror: Mirror,
  url: string,
  refs: readonly { ref: string; to: string }[],
): Promise<boolean> {
  const leases = refs.map(({ ref }) => `--force-with-lease=${ref}:`)
  const args = ['push', ...PUSH_FLAGS, ...leases, '--', url, ...refs.map(({ ref, to }) => `${to}:${ref}`)]
  return succeeds(mirror.git(args, { timeoutMs: PUSH_TIMEOUT_MS }))
}
