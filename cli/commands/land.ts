import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Client } from '../../client/client.ts'
import {
  cleaned,
  discarded,
  type LandingMethod,
  type LandingView,
  landings,
} from '../../shared/contracts/landing.ts'
import { describePhase, isFinal } from '../../shared/contracts/phases.ts'
import { succeeds } from '../../shared/errors/errors.ts'
import { listCheckouts, NO_HOOKS } from '../../shared/git/checkouts.ts'
import { isGitUrl } from '../../shared/git/resolve-base.ts'
import { git } from '../../shared/git/run-git.ts'
import { clip, count, hideUrlCredentials, oneLine } from '../../shared/text/text.ts'
import { findServer, requireStoredData, withServer } from '../fleet/connect.ts'
import { withTeardown } from '../fleet/teardown.ts'
import { currentRepository, findOrigin, locateGiven } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings } from '../input/settings.ts'
import { nameOf } from '../output/describe.ts'
import { follow, progressStream } from '../output/follow.ts'
import { describeLandings, exitCodeOf, followLandings } from '../output/follow-landings.ts'
import { EXIT, listing, notify, onInterrupt, print, type Say, show } from '../output/terminal.ts'
import { MADE_BY_CHECKOUT } from './checkout.ts'
import { findChild, findReceipt } from './find-receipt.ts'
import { startForOneRun } from './see-through.ts'

type RepositoryFlags = CommonFlags & { repo?: string; dryRun?: boolean }
type LandFlags = RepositoryFlags & { method?: LandingMethod }

const nothingIn = (ids: readonly string[], { repo }: RepositoryFlags): string =>
  `Nothing is ready to land${ids.length > 0 ? '' : ` in ${hideUrlCredentials(locateGiven(repo))}`}.`

/** A clone stands for itself, and for its origin. */
async function listRepositories(given: string | undefined): Promise<string[]> {
  const repository = locateGiven(given)
  const origin = isGitUrl(repository) ? undefined : await findOrigin(repository)
  return origin ? [repository, origin] : [repository]
}

async function ask(
  client: Client,
  ids: readonly string[],
  { repo, method, dryRun }: LandFlags,
): Promise<LandingView[]> {
  const orders: [string, object][] = []
  for (const id of ids) {
    const { dispatch, child } = await findReceipt(client, id)
    orders.push([`/chat/${child ? `children/${child.id}` : `dispatches/${dispatch.id}`}/land`, {}])
  }
  if (ids.length === 0)
    for (const repository of await listRepositories(repo)) orders.push(['/fleet/land', { repository }])
  const items = new Map<string, LandingView>()
  for (const [path, body] of orders) {
    for (const item of (await client.send('POST', path, { ...body, method, dryRun }, landings)).items)
      items.set(item.childId, item)
  }
  return [...items.values()]
}

/** Names the tasks of a dispatch that have nothing to land, and gives the exit code that they call for. */
async function tellOfRest(client: Client, id: string, say: Say): Promise<number> {
  const rest = (await client.children(id)).filter(
    ({ state, publication, parentId, continuedBy, landing }) =>
      (state !== 'completed' || publication?.state === 'failed') && !parentId && !continuedBy && !landing,
  )
  for (const { taskId, phase, state } of rest) {
    const how = state === 'completed' ? 'not published' : describePhase(phase)
    say(
      `${nameOf(taskId)}: ${how}, so ${isFinal(state) ? 'it has nothing to land' : 'it lands later, if it completes'}.`,
    )
  }
  if (rest.length === 0) return EXIT.completed
  return rest.every(({ state }) => isFinal(state)) ? EXIT.incomplete : EXIT.needsUser
}

export async function land(ids: readonly string[], flags: LandFlags): Promise<number> {
  if (flags.dryRun) {
    return withServer(flags, async ({ client }) => {
      const items = await ask(client, ids, flags)
      const rows = items.map(({ taskId, title, target, reason }, n) => [
        ...[n + 1, nameOf(taskId), clip(oneLine(title), 50), target],
        clip(oneLine(reason ?? 'It merges cleanly.'), 200),
      ])
      return show(
        flags,
        { items },
        listing(['', 'TASK', 'TITLE', 'ONTO', 'EXPECTED'], rows, nothingIn(ids, flags)),
      )
    })
  }
  const settings = loadSettings(flags)
  const signal = onInterrupt()
  const running = await findServer(settings)
  if (!running) requireStoredData(settings)
  return withTeardown(async (defer) => {
    const client = running ?? (await startForOneRun(defer, settings, flags, signal))
    const say = flags.json ? notify : print
    let asked = await ask(client, ids, flags)
    let codeOfRest: number = EXIT.completed
    for (const id of ids) {
      const { dispatch, child } = await findReceipt(client, id)
      if (child) continue
      // An open dispatch has results still to come.
      if (!dispatch.finishedAt) await follow(client, dispatch.id, progressStream(flags.json), signal)
      const { items } = await client.get(`/fleet/landings?dispatchId=${dispatch.id}`, landings)
      asked = [...asked, ...items.filter(({ state }) => state !== 'discarded')]
      codeOfRest = Math.max(codeOfRest, await tellOfRest(client, dispatch.id, say))
    }
    if (asked.length === 0) return Math.max(show(flags, { items: [] }, nothingIn(ids, flags)), codeOfRest)
    const items = await followLandings(client, { items: asked, say, signal, movesCheckout: true })
    show(flags, { items }, `\n${describeLandings(items)}`)
    if (signal.aborted)
      notify(
        `What has not landed stays in its queue, and goes on ${running ? 'there' : 'when a server runs'}.`,
      )
    return signal.aborted ? EXIT.incomplete : Math.max(exitCodeOf(items), codeOfRest)
  })
}

export const discard = (id: string, flags: CommonFlags) =>
  withServer(flags, async ({ client, isLive }) => {
    const { child } = await findChild(client, id)
    const answer = await client.send('POST', `/chat/children/${child.id}/discard`, {}, discarded)
    const { dependents } = answer
    const isOpen = child.publication?.pullRequest?.state === 'open'
    const lines = [
      `"${nameOf(child.taskId)}" is discarded.`,
      ...(isOpen ? [`Its pull request is closed ${isLive ? 'in a moment' : 'when a server runs'}.`] : []),
      ...(dependents.length > 0
        ? [`Its work is also in ${count(dependents.length, 'task')}, which cannot land without it:`]
        : []),
      ...dependents.map(({ id, taskId }) => `  ${nameOf(taskId)} (${id})`),
    ]
    return show(flags, answer, lines.join('\n'))
  })

export const clean = (flags: RepositoryFlags) =>
  withServer(flags, async ({ client }) => {
    const { repo, dryRun } = flags
    const repositories = await listRepositories(repo)
    const all = await Promise.all(
      repositories.map((repository) => client.send('POST', '/fleet/clean', { repository, dryRun }, cleaned)),
    )
    const [clone = currentRepository()] = repositories.filter((repository) => !isGitUrl(repository))
    const worktrees = await removeWorktrees(clone, new Set(all.flatMap(({ commits }) => commits)), dryRun)
    const removed = [...all.flatMap(({ removed }) => removed), ...worktrees.removed]
    const kept = [
      ...all.flatMap(({ kept }) => kept.map(({ branch, reason }) => ({ name: branch, reason }))),
      ...worktrees.kept,
    ]
    const lines = [
      ...removed.map((name) => `${dryRun ? 'Would remove' : 'Removed'} ${name}`),
      ...kept.map(({ name, reason }) => `Kept ${name}. ${reason}`),
    ]
    return show(flags, { removed, kept }, lines.join('\n') || 'There is nothing to remove.')
  })

/** Those that `checkout` has made of these results, unless they hold anything else, ignored files included. */
async function removeWorktrees(clone: string, commits: ReadonlySet<string>, dryRun: boolean | undefined) {
  const [removed, kept]: [string[], { name: string; reason: string }[]] = [[], []]
  const [, ...linked] = await listCheckouts(clone).catch(() => [])
  for (const { path, head = '', branch } of linked) {
    if (branch || !commits.has(head)) continue
    const own = await git(path, ['rev-parse', '--absolute-git-dir']).catch(() => undefined)
    if (!own || !existsSync(join(own.trim(), MADE_BY_CHECKOUT))) continue
    const isClean = (await git(path, [...NO_HOOKS, 'status', '--porcelain', '--ignored'])) === ''
    if (isClean && (dryRun || (await succeeds(git(clone, ['worktree', 'remove', path]))))) removed.push(path)
    else kept.push({ name: path, reason: 'It holds files that are in no commit, or is locked.' })
  }
  return { removed, kept }
}
