import { messageOf, OxfleetError, succeeds } from '../errors/errors.ts'
import type { Mirror } from './mirror.ts'

const LIST_TIMEOUT_MS = 60_000
const PUSH_TIMEOUT_MS = 10 * 60_000
const PUSH_FLAGS = ['--quiet', '--no-verify', '--no-follow-tags']
const REFUSAL = /\[remote rejected\]|returned error: 40[13]|Authentication failed|could not read Username/
/** GitHub rejects a push with these when it is at fault itself. */
const FAULT = /\((failure|failed)\)|commit_refs|Internal Server Error|due to timeout/i
const UNAUTHORIZED = /returned error: 401|Authentication failed|could not read Username/
/** A race that is lost to a writer who has not finished leaves the ref as it was. */
const RACE = /cannot lock ref|failed to update ref|reference already exists/i

/** The remote's refs that match, with their commits. */
export async function listRefs(
  mirror: Pick<Mirror, 'ask'>,
  url: string,
  patterns: string[],
): Promise<Map<string, string>> {
  // Git applies patterns itself, after it has downloaded every ref. Only this flag reaches the server.
  const narrowing = patterns.every((pattern) => pattern.startsWith('refs/heads/')) ? ['--heads'] : []
  const listing = await mirror.ask(['ls-remote', ...narrowing, '--', url, ...patterns], {
    timeoutMs: LIST_TIMEOUT_MS,
  })
  return new Map(
    [...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, commit = '', ref = '']) => [ref, commit]),
  )
}

/** Its branches and claims, from a listing that all callers share for `maxAgeMs`. Ask again before acting on a surprise. */
export function listRecentRefs(mirror: Mirror, url: string, maxAgeMs: number): Promise<Map<string, string>> {
  if (mirror.listing && Date.now() - mirror.listing.at < maxAgeMs) return mirror.listing.refs
  const refs = listRefs(mirror, url, ['refs/heads/*', 'refs/oxfleet/*'])
  mirror.listing = { at: Date.now(), refs }
  refs.catch(() => {
    mirror.listing = undefined
  })
  return refs
}

/** Why a remote would take no push from us, if it says so. Nothing is sent. */
export async function findPushRefusal(mirror: Mirror, url: string): Promise<unknown> {
  await mirror.prepare()
  return mirror
    .git(['push', '--dry-run', ...PUSH_FLAGS, '--', url, ':refs/oxfleet/probe'], {
      timeoutMs: LIST_TIMEOUT_MS,
    })
    .then(
      () => undefined,
      (error) =>
        REFUSAL.test(messageOf(error)) || /Permission to .* denied/.test(messageOf(error))
          ? error
          : undefined,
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
    mirror.hasPushed = true
    return to
  } catch (error) {
    const found = await findRef(mirror, url, ref).catch(() => from)
    if (found !== from) return found
    const said = messageOf(error)
    const mayPass = FAULT.test(said) || RACE.test(said) || (mirror.hasPushed && UNAUTHORIZED.test(said))
    if (mayPass || !REFUSAL.test(said)) throw error
    const name = ref.replace(/^refs\/heads\//, 'the branch ')
    throw new OxfleetError('push_refused', `The repository refused ${name}:\n${said}`)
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
