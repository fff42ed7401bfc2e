import { type LandingView, stagingBranchOf } from '../contracts/landing.ts'
import { messageOf, OxfleetError } from '../errors/errors.ts'
import { listCheckouts, listStaged, NO_HOOKS } from './checkouts.ts'
import { git } from './run-git.ts'

const refuse = (message: string) => new OxfleetError('not_landable', message)

/** Moves a target that is checked out on this machine to the work that is staged for it. It throws when only its owner can. */
export async function fastForward(
  { repository, target }: LandingView,
  all: readonly LandingView[],
): Promise<void> {
  const checkouts = await listCheckouts(repository).catch(() => [])
  const path = checkouts.find(({ branch }) => branch === target)?.path
  if (!path) throw refuse(`${target} is not checked out here.`)
  const run = (args: string[]) => git(path, [...NO_HOOKS, ...args])
  if (await run(['status', '--porcelain', '--untracked-files=no']))
    throw refuse(`${path} has changes that are not committed. Commit or stash them first.`)
  const ours = all.map(({ commit }) => commit)
  const [last = 'HEAD'] = await listStaged(run, 'HEAD', `refs/heads/${stagingBranchOf(target)}`, ours).catch(
    () => [],
  )
  // With nothing to add, the queue has yet to see what has become of the target.
  await run(['merge', '--quiet', '--ff-only', '--no-overwrite-ignore', last]).catch((error) => {
    throw refuse(messageOf(error))
  })
}
