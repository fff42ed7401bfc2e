import { type CloudPool, cloudPools } from '../../../shared/config/pools.ts'
import type { Config } from '../../../shared/config/schema.ts'
import type { PoolDriver } from './contract/driver.ts'
import { Compute } from './gce/compute.ts'
import { gceDriver } from './gce/driver.ts'
import { Cluster } from './kubernetes/cluster.ts'
import { kubernetesDriver } from './kubernetes/driver.ts'

export type Drivers = (pool: CloudPool) => PoolDriver

/** Gives the driver of any pool, also of one that has left the config. Pools that reach a cloud alike share a client, and its pace. */
export function openDrivers(config: Config, env: NodeJS.ProcessEnv, installationId: string): Drivers {
  const sandbox = config.repositories.some(({ sandbox }) => sandbox === 'required')
    ? 'required'
    : config.sandbox
  const installation = { id: installationId, publicUrl: config.publicUrl ?? '', sandbox }
  const compute = shareClients((connection: Compute['connection']) => new Compute(connection, env))
  const cluster = shareClients((connection: Cluster['connection']) => new Cluster(connection, env))

  return (pool) => {
    // The way to reach it may have been mended in the config since a machine was planned.
    const now = cloudPools(config).find(({ name }) => name === pool.name)
    switch (pool.kind) {
      case 'gce': {
        const { project } = pool
        const { apiEndpoint, accessTokenEnv, timeoutSeconds } = now?.kind === pool.kind ? now : pool
        return gceDriver(
          pool,
          compute({ project, apiEndpoint, accessTokenEnv, timeoutSeconds }),
          installation,
        )
      }
      case 'kubernetes': {
        const { namespace } = pool
        const { kubeconfig, context, timeoutSeconds } = now?.kind === pool.kind ? now : pool
        return kubernetesDriver(
          pool,
          cluster({ namespace, kubeconfig, context, timeoutSeconds }),
          installation,
        )
      }
    }
  }
}

function shareClients<Connection, Client>(open: (connection: Connection) => Client) {
  const clients = new Map<string, Client>()
  return (connection: Connection): Client => {
    const key = JSON.stringify(connection)
    const client = clients.get(key) ?? open(connection)
    clients.set(key, client)
    return client
  }
}
