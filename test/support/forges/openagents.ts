import { refusal, startFakeForge } from './fake-server.ts'

const PAGE_SIZE = 25

/** OpenAgents Forge by its REST documents: wrapped lists, pages of its own, and drafts unless told otherwise. */
export const startOpenAgents = () =>
  startFakeForge('openagents', async ({ method, url, headers, content }, repository, forge) => {
    if (headers.authorization !== `Bearer ${forge.token}`) throw refusal(401, 'Unauthorized')
    const [, fullName, path] = /^\/api\/v1\/repos\/(owner\/[^/]+)(.*)$/.exec(url.pathname) ?? []
    if (!repository || !fullName) throw refusal(404, 'Not Found')
    const { records, labels, at, add, tipOf, refresh } = repository.stored
    const [, number, name] = /^\/\w+\/(\d+)(?:\/labels\/(.+))?/.exec(path) ?? []
    const record = at(Number(number))
    if (number && !record) throw refusal(404, 'Not Found')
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
    const toPull = ({ number, title, body, state, branch, base, head, mergeCommit, createdAt }) => ({
      ...{
        number,
        title,
        body,
        state,
        merged: Boolean(mergeCommit),
        created_at: createdAt,
        html_url: `${site}/pulls/${number}`,
      },
      ...{ head: { ref: branch, sha: head }, base: { ref: base } },
    })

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
        comments: record.comments.map(({ author, body }) => ({ user: { login: author }, body })),
      }),
      'POST /issues/N/comments': () => ({
        id: record.comments.push({ author: 'bot', body: body.body }),
        body: body.body,
      }),
      'GET /pulls': async () =>
        (await Promise.all(records.filter(({ branch }) => branch).map(refresh))).map(toPull).reverse(),
      'POST /pulls': async () => {
        const { title, head: branch, base = 'main', draft = true } = body
        const head = await tipOf(branch)
        if (!head || body.head_repository !== fullName || !(await tipOf(base)))
          throw refusal(422, 'The head repository or ref is invalid.')
        return toPull(add({ title, body: body.body, branch, base, draft, head }))
      },
      'GET /pulls/N': async () => toPull(await refresh(record)),
      'PATCH /pulls/N': () => toPull(Object.assign(record, { base: body.base })),
    }
    const route = routes[`${method} ${path.replace(/\/\d+/, '/N').replace(/(N\/labels)\/.+/, '$1/NAME')}`]
    if (!route) throw new Error('OpenAgents has no such route')
    return { status: method === 'POST' ? 201 : 200, body: await route() }
  })
