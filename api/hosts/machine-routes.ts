import type { Context } from 'hono'
import { findOpenInterval, paidMsOf } from '../../db/cloud/billing.ts'
import { getMachine } from '../../db/cloud/machines.ts'
import { cloudPools } from '../../shared/config/pools.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { shellQuote } from '../../shared/text/text.ts'
import { forbidden } from '../http/access.ts'
import type { ApiContext, ApiEnv, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { packBuild } from './pack-build.ts'

/** What the VMs and Pods that Oxfleet makes ask for, beside what any host does. */
export function machineRoutes(app: App, { store: { db }, config, log }: ApiContext): void {
  // Made now, so that it is the code that runs here even if the files are replaced later.
  let build = cloudPools(config).some((pool) => 'setup' in pool) ? packBuild() : undefined
  build?.catch(warnOf(log, "the hosts' build could not be packed"))

  function machineIdOf(c: Context<ApiEnv>): string {
    const credential = c.get('credential')
    if (!credential || credential.kind === 'token') throw forbidden('Only a VM or a Pod of a pool asks this.')
    return credential.id
  }

  route(app, 'GET /hosts/paid-seconds', {
    summary: 'How long a machine may go on running',
    returns: 'text/plain',
    handle: async ({ c }) => {
      const paidMs = paidMsOf(await findOpenInterval(db, machineIdOf(c)), new Date())
      return new Response(String(Math.max(0, Math.floor(paidMs / 1000))))
    },
  })

  route(app, 'GET /hosts/setup', {
    summary: "A pool's setup commands, as lines of a VM's start-up script",
    returns: 'text/plain',
    handle: async ({ c }) => {
      const { pool } = await getMachine(db, machineIdOf(c))
      if (c.get('credential')?.kind !== 'joining') throw forbidden('The machine has been set up.')
      const lines = ('setup' in pool ? pool.setup : []).map(
        (command, n) => `step='running setup command ${n + 1}'\nsh -ec ${shellQuote(command)}\n`,
      )
      return new Response(lines.join(''))
    },
  })

  route(app, 'GET /hosts/build', {
    summary: 'This build of the host',
    returns: 'application/gzip',
    handle: async () => {
      build ??= packBuild()
      return new Response(await build, { headers: { 'content-type': 'application/gzip' } })
    },
  })
}
