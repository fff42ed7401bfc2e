import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'

/** Never synchronous: the forge that it talks to may be in this process. */
export const gitIn =
  (path) =>
  async (...args) => {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost']
    return (
      await execa('git', ['-C', path, ...identity, ...args], { env: { GIT_CONFIG_GLOBAL: '/dev/null' } })
    ).stdout
  }

/** A person's clone of an empty repository, to which it pushes the first commit. It is made in `folder`, and goes with it. */
export async function cloneAt(url, folder, files = { 'README.md': 'A repository.\n' }) {
  const path = await mkdtemp(join(folder, 'clone-'))
  const git = gitIn(path)
  const fetch = () => git('fetch', '--quiet', '--prune', 'origin')

  /** A file whose content is null is deleted. */
  async function commit(branch, changes) {
    for (const [name, content] of Object.entries(changes)) {
      await mkdir(dirname(join(path, name)), { recursive: true })
      await (content === null ? rm(join(path, name)) : writeFile(join(path, name), content))
    }
    await git('add', '--all')
    await git('commit', '--quiet', '-m', 'Change files')
    await git('push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`)
    return git('rev-parse', 'HEAD')
  }
  const fresh = async (...args) => fetch().then(() => git(...args))

  await git('init', '--quiet', '--initial-branch=main')
  await git('remote', 'add', 'origin', url)
  await commit('main', files)
  return {
    path,
    git: fresh,
    async push(branch, changes, from = branch) {
      await fresh('checkout', '--quiet', '--detach', `origin/${from}`)
      return commit(branch, changes)
    },
    /** Takes a file out of the branch's last commit, by a force-push. */
    async amend(branch, file) {
      await fresh('checkout', '--quiet', '--detach', `origin/${branch}`)
      await git('rm', '--quiet', file)
      await git('commit', '--quiet', '--amend', '--no-edit')
      await git('push', '--quiet', '--force', 'origin', `HEAD:refs/heads/${branch}`)
    },
    tip: (branch) => fresh('rev-parse', `origin/${branch}`),
    read: (branch, file) => fresh('show', `origin/${branch}:${file}`),
    files: async (branch) => (await fresh('ls-tree', '-r', '--name-only', `origin/${branch}`)).split('\n'),
    /** What a pull request from `branch` into `base` shows. */
    diff: async (base, branch) =>
      (await fresh('diff', '--name-status', `origin/${base}...origin/${branch}`)).split('\n'),
    async claimed() {
      const refs = await git('ls-remote', 'origin', 'refs/oxfleet/claims/*')
      return (refs.match(/\d+$/gm) ?? []).map(Number).sort((a, b) => a - b)
    },
  }
}
