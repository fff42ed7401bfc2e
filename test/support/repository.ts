import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export function makeRepository(path, files = { 'README.md': 'A repository.\n' }) {
  // A test may hand the repository to another user, which only a global config can make git accept.
  const env = { ...process.env, GIT_CONFIG_GLOBAL: fileURLToPath(new URL('gitconfig', import.meta.url)) }
  const git = (...args) =>
    execFileSync('git', ['-C', path, '-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...args], {
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    }).trimEnd()
  function commit(changes) {
    for (const [name, content] of Object.entries(changes)) {
      mkdirSync(dirname(join(path, name)), { recursive: true })
      writeFileSync(join(path, name), content)
    }
    git('add', '--all')
    git('commit', '--quiet', '-m', 'Change files')
  }
  mkdirSync(path, { recursive: true })
  git('init', '--quiet', '--initial-branch=main')
  commit(files)
  return {
    path,
    git,
    commit,
    read: (child, file) => git('show', `${child.result.branch}:${file}`),
    files: (child) => git('ls-tree', '-r', '--name-only', child.result.branch).split('\n'),
    branches: (prefix = '') =>
      git('for-each-ref', '--format=%(refname:short)', `refs/heads/oxfleet/${prefix}`)
        .split('\n')
        .filter(Boolean),
  }
}
