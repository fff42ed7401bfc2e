import { refusal, startFakeForge } from './fake-server.ts'

const PAGE_SIZE = 25

/** OpenAgents Forge by its REST documents: wrapped lists, pages of its own, and drafts unless told otherwise. */
export const startOpenAgents = () =>
  startFakeForge('openagents', async ({ method, url, headers, content }, repository, forge) => {
    if (headers.authorization !== `Bearer ${forge.token}`) throw refusal(401, 'Unauthorized')
    const [, fullName, path] = /^\/api\/v1\/repos\/(owner\/[^/]+)(.*)$/.exec(url.pathname) ?? []
    if (!repository || !fullName) throw refusal(404, 'Not Found')
    const { records, labels, at, add, addComment, tipOf, git, merge, rules } = repository.stored
    rules.stacks ??= []
    const { stacks } = rules
    const [, number, name] = /^\/\w+\/(\d+)(?:\/labels\/(.+))?/.exec(path) ?? []
    const record = at(Number(number))
    if (number && !record && !path.startsWith('/stacks')) throw refusal(404, 'Not Found')
    const body = content.length > 0 ? JSON.parse(content) : {}
    const query = url.searchParams

    const site = `${forge.url}/${fullName}`
    const toLabels = (names) => names.map((name) => ({ name }))
    const toGraph = ({ blockers }) => ({
      blocked: blockers.some(({ state }) => state === 'open'),
      blocked_by: blockers.map(({ number, title, state }) => ({ number, title, state })),
      blocks: [],
    })
    const toIssue = ({ number, title, body, state, labels, branch, blockers }) => ({
      ...{ number, title, body, state, labels: toLabels(labels), html_url: `${site}/issues/${number}` },
      ...{
        pull_request: branch && { html_url: `${site}/pulls/${number}` },
        openagents: toGraph({ blockers }),
      },
    })
    const toPull = ({ number, title, body, state, branch, base, firstHead, mergeCommit, createdAt }) => ({
      ...{
        number,
        title,
        body,
        state,
        merged: Boolean(mergeCommit),
        created_at: createdAt,
        html_url: `${site}/pulls/${number}`,
      },
      // A snapshot, which no push changes: priv/docs/pull-requests.md
      ...{ head: { ref: branch, sha: firstHead }, base: { ref: base } },
    })

    const stackOf = (wanted) =>
      stacks.find(({ entries }) => entries.some(({ pull_request }) => pull_request.number === wanted))
    if (method !== 'GET' && /stacks|merge-async/.test(path) && !headers['idempotency-key'])
      throw new Error('It needs an Idempotency-Key')

    const routes = {
      'GET ': () => ({ default_branch: 'main' }),
      'GET /assignees': () => ({ assignees: [{ login: 'owner' }, { login: 'bot' }] }),
      'GET /labels': () => ({ labels: toLabels(labels) }),
      'GET /issues': () => {
        const [page, label] = [Number(query.get('page') ?? 1), query.get('labels')]
        const all = records
          .filter(
            ({ state, labels }) =>
              ['all', state].includes(query.get('state') ?? 'open') && (!label || labels.includes(label)),
          )
          .reverse()
        const pagination = {
          page,
          per_page: PAGE_SIZE,
          total: all.length,
          total_pages: Math.ceil(all.length / PAGE_SIZE) || 1,
        }
        return { issues: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(toIssue), pagination }
      },
      'POST /issues': () => {
        if (body.labels.some((name) => !labels.includes(name))) throw refusal(422, 'Validation Failed')
        return toIssue(add({ title: body.title, body: body.body, labels: body.labels }))
      },
      'GET /issues/N': () => toIssue(record),
      'GET /issues/N/dependencies': () => toGraph(record),
      'POST /issues/N/labels': () => {
        for (const list of [labels, record.labels])
          list.push(...body.labels.filter((name) => !list.includes(name)))
        return { labels: toLabels(record.labels) }
      },
      'DELETE /issues/N/labels/NAME': () => {
        record.labels = record.labels.filter((label) => label !== decodeURIComponent(name))
        return { labels: toLabels(record.labels) }
      },
      'GET /issues/N/comments': () => ({
        comments: record.comments.map(({ id, author, body, at }) => ({
          id,
          user: { login: author },
          body,
          created_at: at,
          updated_at: at,
        })),
      }),
      'POST /issues/N/comments': () => ({
        id: addComment(record, 'bot', body.body).id,
        body: body.body,
      }),
      'GET /pulls': () =>
        records
          .filter(({ branch }) => branch)
          .map(toPull)
          .reverse(),
      'POST /pulls': async () => {
        const { title, head: branch, base = 'main', draft = true } = body
        const head = await tipOf(branch)
        if (!head || body.head_repository !== fullName || !(await tipOf(base)))
          throw refusal(422, 'The head repository or ref is invalid.')
        return toPull(add({ title, body: body.body, branch, base, draft, head, firstHead: head }))
      },
      'GET /pulls/N': () => toPull(record),
      'PATCH /pulls/N': () => {
        if (body.base && stackOf(record.number))
          throw refusal(409, 'The base of a stacked pull request cannot be edited.')
        return toPull(Object.assign(record, body))
      },
      // priv/docs/stacks-api.md and merging-stacks.md
      'GET /stacks': () => stacks,
      'POST /stacks': async () => {
        if (body.pull_requests.some(stackOf)) throw refusal(422, 'It is in a stack already.')
        const toEntry = async (number) => ({
          observed_head_oid: await tipOf(at(number).branch),
          pull_request: { number },
        })
        return stacks[
          stacks.push({
            number: stacks.length + 1,
            entries: await Promise.all(body.pull_requests.map(toEntry)),
          }) - 1
        ]
      },
      'POST /stacks/N/dissolve': () => Object.assign(stacks[number - 1], { entries: [] }),
      'PUT /pulls/N/merge-async': async () => {
        const stack = stackOf(record.number)
        if (!stack) throw refusal(422, 'An unstacked pull request cannot be merged.')
        const isStale = await git(
          'rev-list',
          '-1',
          `refs/heads/${record.base}`,
          `^${stack.entries[0].observed_head_oid}`,
        )
        if (!isStale) await merge(record.number, body.merge_method).then(() => stack.entries.pop())
        return { operation_id: 1 }
      },
      'GET /pulls/N/merge-async/1': () => ({ merge_status: record.mergeCommit ? 'merged' : 'failed' }),
    }
    const route = routes[`${method} ${path.replace(/\/\d+/, '/N').replace(/(N\/labels)\/.+/, '$1/NAME')}`]
    if (!route) throw new Error('OpenAgents has no such route')
    return { status: method === 'POST' ? 201 : 200, body: await route() }
  })
