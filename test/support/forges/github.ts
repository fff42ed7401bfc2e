import { sha256 } from '../../../shared/runtime/digest.ts'
import { refusal, startFakeForge } from './fake-server.ts'
import { operation } from './github-description.ts'
import { answerGraphql } from './github-graphql.ts'
import { findLack } from './github-habits.ts'

const PERMISSIONS = { owner: 'admin', bot: 'write', stranger: 'read' }
const REVIEW_STATES = {
  REQUEST_CHANGES: 'CHANGES_REQUESTED',
  APPROVE: 'APPROVED',
  COMMENT: 'COMMENTED',
  PENDING: 'PENDING',
}

const invalid = (message) => refusal(422, 'Validation Failed', { errors: [{ code: 'custom', message }] })
const notFound = refusal(404, 'Not Found')
const toLabels = (names) => names.map((name) => ({ name }))

/** Each gives its status and what matters of its body. A function as the body makes it from one page of a list. */
function routesOf({ url, stored }, { params, query, body }) {
  const { records, checks, labels, at, add, addComment, tipOf, refresh, git, rules, merge, conflicts } =
    stored
  const site = url.replace(/\.git$/, '')
  const record = () => at(Number(params.issue_number ?? params.pull_number)) ?? raise(notFound)
  const pullRecord = () => (record().branch ? record() : raise(notFound))
  const isShown = ({ state }) => ['all', state].includes(query.get('state') ?? 'open')
  const list = (items, wrap = (page) => page) => [200, { items, wrap }]
  const toIssue = ({ number, title, body, state, labels, blockers, branch, author }) => ({
    ...{
      number,
      user: { login: author },
      title,
      body: body || null,
      state,
      labels: toLabels(labels),
      html_url: `${site}/${branch ? 'pull' : 'issues'}/${number}`,
    },
    pull_request: branch && {},
    issue_dependencies_summary: {
      total_blocked_by: blockers.length,
      blocked_by: blockers.filter(({ state }) => state === 'open').length,
    },
  })
  const toPull = ({
    number,
    title,
    body,
    state,
    draft,
    branch,
    base,
    head,
    mergeCommit,
    createdAt,
    updatedAt,
  }) => ({
    ...{
      number,
      title,
      body,
      state,
      draft,
      updated_at: updatedAt,
      html_url: `${site}/pull/${number}`,
      created_at: createdAt,
    },
    // It embeds its repository, so any push changes its ETag.
    ...{
      head: { ref: branch, label: `owner:${branch}`, sha: head },
      base: { ref: base, repo: { pushed_at: rules.pushedAt } },
    },
    ...{ merged_at: mergeCommit ? createdAt : null, merge_commit_sha: mergeCommit ?? '0'.repeat(40) },
  })
  const latest = (kind) => [
    ...new Map(
      checks
        .filter(({ commit, isStatus = false }) => commit === params.ref && isStatus === (kind === 'status'))
        // "Latest" holds only within a suite: github.com/lewagon/wait-on-check-action/pull/156
        .map((check) => [`${check.run?.id} ${check.name}`, check]),
    ).values(),
  ]
  const toConclusion = (state) =>
    state === 'pending'
      ? { status: 'in_progress', conclusion: null }
      : { status: 'completed', conclusion: state }
  const toComment =
    ({ number }) =>
    ({ id, author, body, at }) => ({
      ...{ id, user: { login: author }, body, created_at: at, updated_at: at },
      html_url: `${site}/issues/${number}#issuecomment-${id}`,
    })
  const applies = ({ include }) => new RegExp(`^${include.replace('**', '.*')}$`).test(params.branch)
  const lacksApproval = () =>
    rules.approvals > record().reviews.filter(({ event }) => event === 'APPROVE').length
  const checkLength = () =>
    body.body?.length > 65_536 && raise(invalid('Body is too long (maximum is 65536 characters)'))
  function label(target, names) {
    for (const list of [labels, target.labels]) list.push(...names.filter((name) => !list.includes(name)))
    return target
  }

  return {
    'GET ': () => [
      200,
      {
        default_branch: 'main',
        permissions: { pull: true, push: true },
        has_issues: true,
        ...rules.settings,
      },
    ],
    'GET /rules/branches/{branch}': () =>
      list(rules.rulesets.flatMap((set, n) => (applies(set) ? { ...set.rule, ruleset_id: n + 1 } : []))),
    'GET /rulesets/{ruleset_id}': () => [
      200,
      { current_user_can_bypass: rules.rulesets[params.ruleset_id - 1].bypass ?? 'never' },
    ],
    'GET /collaborators/{username}/permission': () => [
      200,
      { permission: PERMISSIONS[params.username] ?? raise(notFound) },
    ],
    'GET /labels': () => list(toLabels(labels)),
    'GET /issues': () => {
      const wanted = query.get('labels')?.toLowerCase().split(',') ?? []
      const isWanted = ({ labels }) =>
        wanted.every((name) => labels.some((label) => label.toLowerCase() === name))
      return list(records.filter(isShown).filter(isWanted).map(toIssue).reverse())
    },
    'POST /issues': () =>
      (!body.title &&
        raise(refusal(422, 'Validation Failed', { errors: [{ field: 'title', code: 'missing_field' }] }))) ||
      checkLength() || [201, toIssue(label(add({ title: body.title, body: body.body }), body.labels))],
    'GET /issues/comments': () =>
      list(
        records
          .flatMap((record) => record.comments.map(toComment(record)))
          .filter(({ updated_at }) => new Date(updated_at) >= new Date(query.get('since')))
          .sort((a, b) => a.id - b.id),
      ),
    'POST /issues/comments/{comment_id}/reactions': () => {
      records
        .flatMap(({ comments }) => comments)
        .find(({ id }) => id === Number(params.comment_id))
        .reactions.push(body.content)
      return [201, { content: body.content }]
    },
    'PATCH /issues/{issue_number}': () => [200, toIssue(Object.assign(record(), { state: body.state }))],
    'GET /issues/{issue_number}': () => [200, toIssue(record())],
    'GET /issues/{issue_number}/dependencies/blocked_by': () => list(record().blockers.map(toIssue)),
    'POST /issues/{issue_number}/labels': () => [200, toLabels(label(record(), body.labels).labels)],
    'DELETE /issues/{issue_number}/labels/{name}': () => {
      if (!record().labels.includes(params.name)) raise(refusal(404, 'Label does not exist'))
      record().labels = record().labels.filter((name) => name !== params.name)
      return [200, toLabels(record().labels)]
    },
    'GET /issues/{issue_number}/comments': () => list(record().comments.map(toComment(record()))),
    'POST /issues/{issue_number}/comments': () => {
      checkLength()
      addComment(record(), 'bot', body.body)
      return [201, { body: body.body }]
    },
    'GET /pulls': async () => {
      const pulls = records.filter(
        ({ branch }) => branch && (query.get('head') ?? `owner:${branch}`) === `owner:${branch}`,
      )
      return list((await Promise.all(pulls.filter(isShown).map(refresh))).map(toPull).reverse())
    },
    'POST /pulls': async () => {
      const { title, head: branch, base, draft = false } = body
      const [head, baseTip] = [await tipOf(branch), await tipOf(base)]
      checkLength()
      if (!head || !baseTip)
        raise(
          refusal(422, 'Validation Failed', { errors: [{ field: head ? 'base' : 'head', code: 'invalid' }] }),
        )
      if (!(await git('rev-list', '-1', head, `^${baseTip}`)))
        raise(invalid(`No commits between ${base} and ${branch}`))
      // A second one into another base is allowed.
      if (records.some((pull) => pull.branch === branch && pull.base === base && pull.state === 'open')) {
        raise(invalid(`A pull request already exists for owner:${branch}.`))
      }
      return [201, toPull(add({ title, body: body.body, branch, base, draft, head, reviews: [] }))]
    },
    'GET /pulls/{pull_number}': async () => [
      200,
      {
        ...toPull(await refresh(pullRecord())),
        ...{ merged: Boolean(record().mergeCommit), node_id: `PR_${params.repo}_${record().number}` },
        mergeable: record().state === 'open' ? !(await conflicts(record())) : null,
        mergeable_state: lacksApproval()
          ? 'blocked'
          : checks.some(({ commit, state }) => commit === record().head && state !== 'success')
            ? 'unstable'
            : 'clean',
      },
    ],
    // docs.github.com/en/rest/pulls/pulls#merge-a-pull-request
    'PUT /pulls/{pull_number}/merge': async () => {
      const pull = await refresh(pullRecord())
      if (body.sha !== pull.head)
        raise(refusal(409, 'Head branch was modified. Review and try the merge again.'))
      if (pull.draft) raise(refusal(405, 'Pull Request is still a draft'))
      if (pull.state !== 'open' || (await conflicts(pull)))
        raise(refusal(405, 'Pull Request is not mergeable'))
      if (lacksApproval())
        raise(refusal(405, 'At least 1 approving review is required by reviewers with write access.'))
      if (rules.mergeQueue)
        raise(
          refusal(
            405,
            'Repository rule violations found\n\nChanges must be made through the merge queue\n\n',
          ),
        )
      await merge(pull.number, body.merge_method)
      return [200, { merged: true, sha: pull.mergeCommit, message: 'Pull Request successfully merged' }]
    },
    'PATCH /pulls/{pull_number}': async () => {
      if (body.state) return [200, toPull(Object.assign(pullRecord(), { state: body.state }))]
      if (!(await tipOf(body.base))) raise(invalid(`Proposed base branch '${body.base}' was not found`))
      return [200, toPull(Object.assign(pullRecord(), { base: body.base }))]
    },
    'GET /pulls/{pull_number}/reviews': () =>
      list(
        pullRecord().reviews.map(({ id, event, body = '', author, at }) => ({
          id,
          submitted_at: event === 'PENDING' ? undefined : at,
          state: REVIEW_STATES[event],
          body,
          user: { login: author },
        })),
      ),
    'GET /pulls/{pull_number}/reviews/{review_id}/comments': () =>
      list(
        pullRecord().reviews.flatMap(({ id, inline, author, at }) =>
          id === Number(params.review_id) && inline
            ? { id, user: { login: author }, created_at: at, ...inline }
            : [],
        ),
      ),
    'GET /commits/{ref}/check-runs': () =>
      list(
        latest('run').map(({ id, name, state, description, log, run }) => ({
          ...{ id, name, ...toConclusion(state), check_suite: { id: run?.id ?? 0 } },
          app: (log || run) && { slug: 'github-actions' },
          output: { summary: description, annotations_count: log ? 1 : 0 },
        })),
        (check_runs) => ({ check_runs }),
      ),
    'GET /actions/runs': () => {
      const jobs = checks.filter(({ run, commit }) => run && commit === query.get('head_sha'))
      const stateOf = (id) =>
        ['pending', 'failure'].find((state) => jobs.some((job) => job.run.id === id && job.state === state))
      return list(
        [...new Map(jobs.map(({ run }) => [run.id, run])).values()].map(({ id, workflow }) => ({
          ...{
            id,
            name: `Workflow ${workflow}`,
            workflow_id: workflow,
            check_suite_id: id,
            event: 'pull_request',
          },
          ...toConclusion(stateOf(id) ?? 'success'),
        })),
        (workflow_runs) => ({ workflow_runs }),
      )
    },
    'GET /actions/runs/{run_id}/jobs': () =>
      list(
        checks
          .filter(({ run }) => run?.id === Number(params.run_id))
          .map(({ id, name, state }) => ({ id, name, ...toConclusion(state) })),
        (jobs) => ({ jobs }),
      ),
    'GET /check-runs/{check_run_id}/annotations': () =>
      list([{ path: '.github', start_line: 1, message: 'Process completed with exit code 1.' }]),
    'GET /actions/jobs/{job_id}/logs': () => [302, undefined, { location: `${site}/logs/${params.job_id}` }],
    'GET /commits/{ref}/status': () =>
      list(
        latest('status').map(({ name, state, description }) => ({ context: name, state, description })),
        (statuses) => ({ state: 'pending', statuses }),
      ),
  }
}

function raise(answer) {
  throw answer
}

const ROOT = '/repos/{owner}/{repo}'
const PATTERNS = Object.keys(routesOf({ url: '', stored: {} }, {})).map((route) => {
  const [method, path] = route.split(' ')
  const pattern = new RegExp(`^${method} /api/v3${(ROOT + path).replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`)
  return { route, pattern, described: operation(method, ROOT + path) }
})

async function answerRoute({ route, pattern, described }, { method, url, headers, content }, repository) {
  const { groups } = pattern.exec(`${method} ${url.pathname}`)
  const params = Object.fromEntries(
    Object.entries(groups).map(([name, value]) => [name, decodeURIComponent(value)]),
  )
  const [query, body] = [url.searchParams, content.length > 0 ? JSON.parse(content) : undefined]
  described.checkRequest(query, body)
  const [status, value, more = {}] = await routesOf(repository ?? raise(notFound), { params, query, body })[
    route
  ]()

  const [size, page] = [Math.min(100, Number(query.get('per_page') ?? 30)), Number(query.get('page') ?? 1)]
  query.set('page', page + 1)
  const link = value?.items?.length > page * size && { link: `<${url}>; rel="next"` }
  const shown = value?.items ? value.wrap(value.items.slice((page - 1) * size, page * size)) : value
  const etag = `W/"${sha256(JSON.stringify(shown ?? null))}"`
  if (method === 'GET' && status === 200 && headers['if-none-match'] === etag)
    return { status: 304, headers: { etag } }
  return { status, body: described.toAnswer(status, shown), headers: { ...more, ...link, etag } }
}

/** GitHub Enterprise Server, as far as Oxfleet uses it. `forge.meter` is a `makeMeter` that it enforces, and `forge.spoil` may replace an answer. */
export const startGitHub = () =>
  startFakeForge('github', async (request, repository, forge) => {
    const { method, url, headers } = request
    const [, job] = /^\/owner\/[^/]+\/logs\/(\d+)$/.exec(url.pathname) ?? []
    if (job)
      return {
        status: 200,
        headers: { 'content-type': 'text/plain' },
        body: Buffer.from(repository.stored.checks[job - 1].log ?? ''),
      }
    if (!headers['user-agent']) raise(refusal(403, 'Request forbidden by administrative rules.'))
    if (url.pathname.startsWith('/api/v3/app/')) return forge.app.answer(request)
    if (!forge.accepts(headers.authorization?.replace(/^Bearer /, ''))) raise(refusal(401, 'Bad credentials'))
    if (method === 'POST' && url.pathname === '/api/graphql')
      return answerGraphql(JSON.parse(request.content), forge)
    const found = PATTERNS.find(({ pattern }) => pattern.test(`${method} ${url.pathname}`))
    if (!found) throw new Error('The fake has no such route')
    const spoilt = forge.spoil?.(found.route)
    if (spoilt?.status) return spoilt
    const settle = forge.meter?.take(found.route, method !== 'GET')
    const reply =
      findLack(found.route, forge.lacks) ??
      (await answerRoute(found, request, repository).catch((thrown) =>
        thrown.status ? thrown : raise(thrown),
      ))
    const isCutOff = spoilt?.isCutOff && reply.status === 200
    return { ...reply, isCutOff, headers: { ...reply.headers, ...settle?.(reply.status) } }
  })
