import { createBullBoard } from '@bull-board/api'
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter'
import { HonoAdapter } from '@bull-board/hono'
import { serveStatic } from '@hono/node-server/serve-static'
import type { MiddlewareHandler } from 'hono'
import type { Queues } from '../../db/redis/queues.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import type { App } from './context.ts'

const PATH = '/admin/queues'

/** Bull Board knows nothing of the console's key, so this adds it to the board's requests. */
const SEND_KEY = `const key = JSON.parse(localStorage.getItem('oxfleet key'))
if (!key) location.replace('/chat' + location.search)
const { send } = XMLHttpRequest.prototype
XMLHttpRequest.prototype.send = function (body) {
  this.setRequestHeader('authorization', 'Bearer ' + key)
  send.call(this, body)
}`

/**
 * Read-only, because the receipts decide what runs: a job that is removed by hand is only rebuilt. Its page holds no data, and
 * `guard` keeps the routes that do.
 */
export function queueBoard(app: App, queues: Queues, guard: MiddlewareHandler): void {
  app.get('/admin/send-key.js', (c) => c.body(SEND_KEY, 200, { 'content-type': 'text/javascript' }))
  app.use(`${PATH}/api/*`, guard)
  app.use(`${PATH}/*`, async (c, next) => {
    await next()
    if (!c.res.headers.get('content-type')?.startsWith('text/html')) return
    const page = (await c.res.text())
      .replace(/<link [^>]*href="https:[^>]*>/g, '')
      .replace('</head>', '<script src="/admin/send-key.js"></script></head>')
    c.res = new Response(page, c.res)
  })
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(PATH)
  createBullBoard({
    queues: Object.values(queues.all).map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    serverAdapter,
    options: { uiConfig: { boardTitle: 'Oxfleet', hideRedisDetails: true } },
  })
  app.route(PATH, serverAdapter.registerPlugin())
}

/** The console's own addresses. All else under /chat is the API's. */
const PAGES = [
  '/chat',
  '/chat/',
  '/chat/new',
  '/chat/fleet',
  '/chat/goals',
  '/chat/report',
  '/chat/find',
  '/chat/c/*',
  '/chat/d/*',
  '/chat/child/*',
]

const policy = (styles: string) =>
  `default-src 'none'; script-src 'self'; style-src ${styles}; img-src 'self' data:; font-src 'self'; ` +
  "connect-src 'self'; form-action 'self'; frame-ancestors 'none'"

/** Bull Board needs inline styles and a `<base>`. Neither it nor the console may load anything from another host. */
export const protectPages: MiddlewareHandler = async (c, next) => {
  await next()
  if (c.req.path.startsWith('/hosts/')) return
  const { headers } = c.res
  const rules = c.req.path.startsWith('/admin/')
    ? `${policy("'self' 'unsafe-inline'")}; base-uri 'self'`
    : `${policy("'self'")}; base-uri 'none'`
  if (!headers.has('content-security-policy')) headers.set('content-security-policy', rules)
  headers.set('x-content-type-options', 'nosniff')
  // With "no-referrer", browsers would send "null" as the origin of the console's own changes.
  headers.set('referrer-policy', 'same-origin')
}

/** The page is the same for everybody, and asks for a token itself. */
export function serveConsole(app: App): void {
  app.get('/', (c) => c.redirect(`/chat${new URL(c.req.url).search}`))
  const root = packagePath('dist/console')
  const cache =
    (control: string): MiddlewareHandler =>
    async (c, next) => {
      await next()
      if (c.res.ok) c.res.headers.set('cache-control', control)
    }
  app.get(
    '/chat/assets/*',
    cache('private, max-age=31536000, immutable'),
    serveStatic({ root, rewriteRequestPath: (path) => path.slice('/chat'.length) }),
  )
  app.on('GET', PAGES, cache('no-cache'), serveStatic({ root, path: 'index.html' }))
}
