import { createHash } from 'node:crypto'
import { chmod, chown, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { findOnPath } from '../../../cli/services/executables.ts'
import { findFreePort } from '../../../cli/services/free-port.ts'
import { until } from '../until.ts'
import { cloneAt } from './clone.ts'

export const giteaPath = process.env.GITEA || (await findOnPath('gitea', process.env))

const settings = (folder, port, user) => `
RUN_USER = ${user}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[actions]
ENABLED = false
[packages]
ENABLED = false
[mirror]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
`

/** A real Gitea. `owner` has the repositories, Oxfleet is `bot` and can only write to them, and `stranger` can only read. */
export async function startGitea() {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'oxfleet-gitea-')))
  const port = await findFreePort(undefined)
  const url = `http://127.0.0.1:${port}`
  // It refuses root.
  const account = process.getuid() === 0 ? { uid: 1, gid: 1 } : undefined
  await writeFile(join(folder, 'app.ini'), settings(folder, port, account ? 'daemon' : userInfo().username))
  await chmod(join(folder, 'app.ini'), 0o666)
  if (account) await chown(folder, account.uid, account.gid)
  const options = {
    ...account,
    cwd: folder,
    extendEnv: false,
    env: { PATH: process.env.PATH, HOME: folder, USER: account ? 'daemon' : userInfo().username },
  }
  const gitea = (...args) => execa(giteaPath, ['-c', join(folder, 'app.ini'), ...args], options)

  await gitea('migrate')
  const tokens = {}
  for (const name of ['owner', 'bot', 'stranger']) {
    const flags = [
      '--username',
      name,
      '--email',
      `${name}@example.com`,
      '--random-password',
      '--must-change-password=false',
    ]
    const { stdout } = await gitea(
      'admin',
      'user',
      'create',
      ...flags,
      '--access-token',
      '--access-token-scopes',
      'write:repository,write:issue,write:user,write:organization',
    )
    tokens[name] = /\b[0-9a-f]{40}\b/.exec(stdout)[0]
  }
  const server = gitea('web')
  const ended = server.catch(() => {})
  await until(async () => (await fetch(`${url}/api/healthz`)).ok)

  async function call(method, path, body, as = 'owner') {
    const headers = { authorization: `token ${tokens[as]}`, 'content-type': 'application/json' }
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`)
    return text ? JSON.parse(text) : undefined
  }

  let made = 0
  async function makeRepository({ labels = ['oxfleet'], files } = {}) {
    const name = `repo-${++made}`
    const root = `/repos/owner/${name}`
    await call('POST', '/user/repos', { name, private: true, default_branch: 'main' })
    await call('PUT', `${root}/collaborators/bot`, { permission: 'write' })
    await call('PUT', `${root}/collaborators/stranger`, { permission: 'read' })
    const labelIds = {}
    for (const label of labels)
      labelIds[label] = (await call('POST', `${root}/labels`, { name: label, color: '#123456' })).id
    const clone = await cloneAt(
      `http://owner:${tokens.owner}@127.0.0.1:${port}/owner/${name}.git`,
      folder,
      files,
    )

    async function all(path) {
      const items = []
      for (let page = 1; items.length === (page - 1) * 50; page++)
        items.push(...(await call('GET', `${root}${path}&limit=50&page=${page}`)))
      return items.sort((a, b) => a.number - b.number)
    }
    const toIssue = ({ number, title, body, state, labels }) => ({
      number,
      title,
      body,
      state,
      labels: labels.map(({ name }) => name),
    })
    return {
      ...clone,
      url: `${url}/owner/${name}.git`,
      /** Gives the pointer to commit. */
      async uploadLfs(content) {
        const [oid, size] = [createHash('sha256').update(content).digest('hex'), content.length]
        const headers = { authorization: `Basic ${btoa(`owner:${tokens.owner}`)}` }
        const response = await fetch(`${url}/owner/${name}.git/info/lfs/objects/${oid}/${size}`, {
          method: 'PUT',
          headers,
          body: content,
        })
        if (!response.ok) throw new Error(`The LFS upload gave ${response.status}`)
        return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`
      },
      async addIssue({ title = 'An issue', body = '', labels = ['oxfleet'], as } = {}) {
        return (
          await call(
            'POST',
            `${root}/issues`,
            { title, body, labels: labels.map((name) => labelIds[name]) },
            as,
          )
        ).number
      },
      edit: (number, body, as) => call('PATCH', `${root}/issues/${number}`, { body }, as),
      label: (number, name) => call('POST', `${root}/issues/${number}/labels`, { labels: [name] }),
      unlabel: (number, name) => call('DELETE', `${root}/issues/${number}/labels/${labelIds[name]}`),
      issues: async () => (await all('/issues?state=all&type=issues')).map(toIssue),
      issue: async (number) => toIssue(await call('GET', `${root}/issues/${number}`)),
      close: (number) => call('PATCH', `${root}/issues/${number}`, { state: 'closed' }),
      block: (number, index) =>
        call('POST', `${root}/issues/${number}/dependencies`, { owner: 'owner', repo: name, index }),
      comment: (number, body, as) => call('POST', `${root}/issues/${number}/comments`, { body }, as),
      comments: async (number) =>
        (await call('GET', `${root}/issues/${number}/comments`)).map(({ body }) => body),
      pulls: async () =>
        (await all('/pulls?state=all')).map(({ number, title, body, head, base, draft }) => ({
          number,
          title,
          body,
          draft,
          branch: head.label,
          base: base.ref,
        })),
      // Gitea works out in the background whether a pull request can be merged.
      merge: (number, style, { deleteBranch = false } = {}) =>
        until(
          () =>
            call('POST', `${root}/pulls/${number}/merge`, {
              Do: style,
              delete_branch_after_merge: deleteBranch,
            }).then(() => true),
          { everyMs: 300 },
        ),
      setCheck: (commit, context, state, description) =>
        call('POST', `${root}/statuses/${commit}`, { context, state, description }),
      review: (number, { event = 'REQUEST_CHANGES', body, inline, as }) =>
        call(
          'POST',
          `${root}/pulls/${number}/reviews`,
          {
            event: event === 'APPROVE' ? 'APPROVED' : event,
            body,
            comments: inline && [{ ...inline, new_position: 1 }],
          },
          as,
        ),
      requireApproval: () =>
        call('POST', `${root}/branch_protections`, { rule_name: 'main', required_approvals: 1 }),
      async protect(pattern) {
        await call('POST', `${root}/branch_protections`, { rule_name: pattern })
        return () => call('DELETE', `${root}/branch_protections/${encodeURIComponent(pattern)}`)
      },
    }
  }

  return {
    config: { kind: 'gitea', url, tokenEnv: 'TEST_FORGE_TOKEN', pollSeconds: 1 },
    env: { TEST_FORGE_TOKEN: tokens.bot },
    tokens,
    call,
    faults: [],
    makeRepository,
    async stop() {
      server.kill()
      await ended
      await rm(folder, { recursive: true, force: true })
    },
  }
}
