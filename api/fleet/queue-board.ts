import { createBullBoard } from '@bull-board/api'
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter'
import { HonoAdapter } from '@bull-board/hono'
import { serveStatic } from '@hono/node-server/serve-static'
import type { Queues } from '../../db/redis/queues.ts'
import type { App } from '../http/context.ts'

const PATH = '/admin/queues'

/** Read-only, because the receipts decide what runs: a job that is removed by hand is only rebuilt. */
export function queueBoard(app: App, queues: Queues): void {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(PATH)
  createBullBoard({
    queues: Object.values(queues.all).map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    serverAdapter,
    options: { uiConfig: { boardTitle: 'Oxfleet', hideRedisDetails: true } },
  })
  app.route(PATH, serverAdapter.registerPlugin())
}
