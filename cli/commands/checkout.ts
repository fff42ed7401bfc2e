import { existsSync } from 'node:fs'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { OxfleetError, succeeds } from '../../shared/errors/errors.ts'
import { NO_HOOKS } from '../../shared/git/checkouts.ts'
import { isGitUrl } from '../../shared/git/resolve-base.ts'
import { git } from '../../shared/git/run-git.ts'
import { withServer } from '../fleet/connect.ts'
import { currentRepository } from '../input/find-repository.ts'
import type { CommonFlags } from '../input/settings.ts'
import { notify, print } from '../output/terminal.ts'
import { findChild } from './find-receipt.ts'

/** A file in a worktree's own git folder, by which `clean` knows it from the user's. */
export const MADE_BY_CHECKOUT = 'oxfleet-checkout'

/** Puts a child's last checkpoint, which is its result once it has one, in a new worktree of the user's clone. */
export const checkout = (id: string, flags: CommonFlags & { to?: string; repo?: string }) =>
  withServer(flags, async ({ client }) => {
    const { dispatch, child } = await findChild(client, id)
    const isHere = !isGitUrl(dispatch.repository) && existsSync(dispatch.repository)
    const clone = resolve(flags.repo ?? (isHere ? dispatch.repository : currentRepository()))
    if (!(await succeeds(git(clone, ['rev-parse', '--git-dir'])))) {
      throw new OxfleetError(
        'no_clone',
        `${clone} is no git repository. Name a clone of ${dispatch.repository} with --repo.`,
      )
    }
    const folder = resolve(flags.to ?? `${clone.replace(/\.git$/, '')}-${child.id.slice(0, 8)}`)
    if (existsSync(folder))
      throw new OxfleetError('bad_usage', `${folder} exists already. Name another folder with --to.`)

    const response = await client.fetch(`/chat/children/${child.id}/bundle`, {})
    const bundle = Buffer.from(await response.arrayBuffer())
    const header = bundle.toString('latin1', 0, bundle.indexOf('\n\n'))
    const commitOf = (ref: string) => new RegExp(`^(\\w{40}) refs/oxfleet/${ref}$`, 'm').exec(header)?.[1]
    const run = (cwd: string, ...args: string[]) => git(cwd, [...NO_HOOKS, ...args])
    for (const [, base = ''] of header.matchAll(/^-(\w{40})/gm)) {
      if (await succeeds(run(clone, 'cat-file', '-e', base))) continue
      await run(clone, 'fetch', '--quiet', '--no-tags', 'origin', base).catch(() => {
        throw new OxfleetError(
          'no_clone',
          `${basename(clone)} lacks the commit ${base}, and so does its origin. Is it a clone of ${dispatch.repository}?`,
        )
      })
    }
    const scratch = await mkdtemp(join(tmpdir(), 'oxfleet-checkout-'))
    try {
      await writeFile(join(scratch, 'bundle'), bundle)
      await run(clone, 'bundle', 'unbundle', join(scratch, 'bundle'))
    } finally {
      await rm(scratch, { recursive: true })
    }
    await run(clone, 'worktree', 'add', '--quiet', '--detach', folder, commitOf('checkpoint') ?? '')
    await writeFile(
      join((await run(folder, 'rev-parse', '--absolute-git-dir')).trim(), MADE_BY_CHECKOUT),
      child.id,
    )
    // The last commit holds what was not committed.
    await run(folder, 'reset', '--quiet', 'HEAD^')
    const inSubmodules = commitOf('submodules')
    if (inSubmodules) {
      const patch = await run(clone, 'cat-file', 'blob', `${inSubmodules}:submodules.patch`)
      await writeFile(join(folder, 'submodules.patch'), patch, { flag: 'wx' })
      notify(
        'Its changes inside submodules are in submodules.patch. Check those out, and then: git apply submodules.patch',
      )
    }
    notify(
      `The ${child.state === 'completed' ? 'result' : 'last checkpoint'} of the child is in this worktree. "git worktree remove" takes it away.`,
    )
    print(folder)
    return 0
  })
