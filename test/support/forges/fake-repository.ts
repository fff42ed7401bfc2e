import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { cloneAt, gitIn } from './clone.ts'

const now = () => new Date().toISOString()

/** A forge's records of one repository, over real git, with what its people can do to it. */
export async function makeFakeRepository(path, url, { labels = ['oxfleet'], files } = {}) {
  await mkdir(join(path, 'hooks'), { recursive: true })
  const git = gitIn(path)
  await git('init', '--quiet', '--bare', '--template=', '--initial-branch=main')
  await git('config', 'http.receivepack', 'true')
  const clone = await cloneAt(path, dirname(path), files)

  /** Issues and pull requests share their numbers. */
  const records = []
  const checks = []
  const at = (number) => records[number - 1]
  const tipOf = (branch) => git('rev-parse', '--verify', `refs/heads/${branch}`).catch(() => undefined)
  const add = (fields) =>
    at(
      records.push({
        number: records.length + 1,
        state: 'open',
        labels: [],
        comments: [],
        blockers: [],
        author: 'owner',
        edits: [],
        labellings: (fields.labels ?? []).map((name) => ({ name, at: now() })),
        createdAt: now(),
        updatedAt: now(),
        ...fields,
      }),
    )
  const toIssue = ({ number, title, body, state, labels }) => ({ number, title, body, state, labels })
  let [reviews, comments] = [0, 0]
  function addComment(record, author, body) {
    record.updatedAt = now()
    return record.comments[
      record.comments.push({ id: ++comments, author, body, at: now(), reactions: [] }) - 1
    ]
  }

  /** Runs for each ref that is pushed, with `$old`, `$new` and `$ref`. It refuses the push by exiting with 1. */
  async function onPush(script) {
    const hook = join(path, 'hooks/pre-receive')
    await writeFile(hook, `#!/bin/sh\nwhile read old new ref; do\n${script}\ndone\n`, { mode: 0o755 })
    return () => rm(hook)
  }

  async function refresh(record) {
    if (record.state === 'open') record.head = (await tipOf(record.branch)) ?? record.head
    return record
  }

  const rules = { approvals: 0, mergeQueue: false, rulesets: [], settings: {} }
  const conflicts = ({ base, head }) =>
    git('merge-tree', '--write-tree', `refs/heads/${base}`, head).then(
      () => false,
      () => true,
    )

  const repository = {
    ...clone,
    requireApproval: async () => Object.assign(rules, { approvals: 1 }),
    url,
    stored: {
      records,
      checks,
      labels,
      at,
      add,
      addComment,
      tipOf,
      refresh,
      git,
      rules,
      conflicts,
      merge: (...args) => repository.merge(...args),
    },
    addIssue: async ({ title = 'An issue', body = '', labels = ['oxfleet'], as = 'owner' } = {}) =>
      add({ title, body, labels: [...labels], author: as }).number,
    async edit(number, body, author) {
      Object.assign(at(number), { body }).edits.push({ author, at: now() })
    },
    async label(number, name) {
      at(number).labels.push(name)
      at(number).labellings.push({ name, at: now() })
    },
    unlabel: async (number, name) => at(number).labels.splice(at(number).labels.indexOf(name), 1),
    /** By git or the API, which closes the pull requests into it: github.com/cli/cli/issues/14223 */
    async deleteBranch(branch) {
      await git('update-ref', '-d', `refs/heads/${branch}`)
      for (const pull of records) if (pull.base === branch) pull.state = 'closed'
    },
    onPush,
    issues: async () => records.filter(({ branch }) => !branch).map(toIssue),
    issue: async (number) => toIssue(at(number)),
    close: async (number) => Object.assign(at(number), { state: 'closed' }),
    block: async (number, blocker) => at(number).blockers.push(at(blocker)),
    comment: async (number, body, author = 'owner') => addComment(at(number), author, body),
    comments: async (number) => at(number).comments.map(({ body }) => body),
    pulls: async () =>
      records
        .filter(({ branch }) => branch)
        .map(({ number, title, body, draft, branch, base }) => ({
          number,
          title,
          body,
          draft,
          branch,
          base,
        })),

    async merge(number, style) {
      const pull = await refresh(at(number))
      const base = await tipOf(pull.base)
      const tree = await git('merge-tree', '--write-tree', base, pull.head)
      const parents = style === 'squash' ? ['-p', base] : ['-p', base, '-p', pull.head]
      const mergeCommit = await git('commit-tree', ...parents, '-m', pull.title, tree)
      await git('update-ref', `refs/heads/${pull.base}`, mergeCommit)
      await git('update-ref', `refs/pull/${number}/head`, pull.head)
      Object.assign(pull, { state: 'closed', mergeCommit })
      const closed = pull.base === 'main' ? pull.body.matchAll(/\b(?:closes|fixes) #(\d+)/gi) : []
      for (const [, issue] of closed) at(Number(issue)).state = 'closed'
    },
    async setCheck(commit, name, state, description, more = {}) {
      checks.push({ id: checks.length + 1, commit, name, state, description, ...more })
    },
    async review(number, { event = 'REQUEST_CHANGES', body, inline, as = 'owner' }) {
      // github.com/Dawn-Technology/aicelerate/issues/24
      if (as === 'bot' && /REQUEST_CHANGES|APPROVE/.test(event))
        throw new Error('Can not review your own pull request so')
      Object.assign(at(number), { updatedAt: now() }).reviews.push({
        id: ++reviews,
        event,
        body,
        inline,
        author: as,
        at: now(),
      })
    },
    protect: (pattern) =>
      onPush(
        `case $ref in refs/heads/${pattern}) echo "error: GH006: Protected branch update failed for $ref." >&2; exit 1;; esac`,
      ),
  }
  return repository
}
