import { type Assignment, type Extras, extras } from '../../shared/contracts/host-protocol.ts'
import { hasCode, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { GIT_TIMEOUT_MS } from '../../shared/git/run-git.ts'
import { unlessAborted } from '../../shared/runtime/timing.ts'
import type { ControlPlane } from '../control-plane/control-plane.ts'

const TRIES = 5

export const leasePath = ({ leaseId, generation }: Assignment) => `/hosts/leases/${leaseId}/${generation}`

const unavailable = (cause: unknown) =>
  new OxfleetError('source_unavailable', `The repository cannot be fetched: ${messageOf(cause)}`)

/** Brings all that the work starts from into this host's mirror, through the API, so that the host needs no forge credentials. */
export async function fetchSource(
  plane: ControlPlane,
  mirror: Mirror,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<Extras> {
  const { baseCommit, setupCommit, dependencies } = assignment
  const starts = [
    baseCommit,
    setupCommit,
    ...dependencies.flatMap(({ commit, bundle }) => (bundle ? [] : commit)),
  ]
  await fetchCommits(plane, mirror, assignment, starts, signal)
  const get = (path: string, signal: AbortSignal) =>
    plane.call(`${leasePath(assignment)}/${path}`, { signal, timeoutMs: GIT_TIMEOUT_MS })
  const found = extras.parse(JSON.parse(String(await get('extras', signal))))
  await fetchCommits(
    plane,
    mirror,
    assignment,
    found.submodules.map(({ commit }) => commit),
    signal,
  )
  const source = `${plane.url}${leasePath(assignment)}/source.git`
  await unlessAborted(mirror.followTags(source, found.tags, { env: gitAccess(plane) }), signal)
  for (const { oid } of found.lfs ?? [])
    await unlessAborted(
      mirror.keepLfs(oid, async () => [await get(`lfs/${oid}`, signal)]),
      signal,
    )
  return found
}

const gitAccess = ({ token }: ControlPlane) => ({
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'http.extraHeader',
  GIT_CONFIG_VALUE_0: `Authorization: Bearer ${token}`,
  no_proxy: '*',
})

async function fetchCommits(
  plane: ControlPlane,
  mirror: Mirror,
  assignment: Assignment,
  commits: readonly string[],
  signal: AbortSignal,
) {
  const path = `${leasePath(assignment)}/source.git`
  const env = gitAccess(plane)
  for (let tries = 1; ; tries++) {
    const { url } = plane
    try {
      // Siblings wait for the same fetch, so it goes on even when this lease stops.
      for (const commit of commits) await unlessAborted(mirror.fetch(url + path, commit, { env }), signal)
      return
    } catch (failure) {
      if (!hasCode(failure, 'git_failed')) throw failure
      await plane.backOff(url, tries + 2, signal)
      // Git hides the API's answer. Asking ourselves waits out an outage, or gives the real cause.
      const cause = await plane.call(`${path}/info/refs`, { signal, timeoutMs: GIT_TIMEOUT_MS }).then(
        () => failure,
        (error) => (hasCode(error, 'git_failed') ? error : Promise.reject(error)),
      )
      if (tries === TRIES) throw unavailable(cause)
    }
  }
}
