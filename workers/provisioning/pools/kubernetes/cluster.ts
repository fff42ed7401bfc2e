import type { V1Pod, V1ResourceQuota, V1Secret } from '@kubernetes/client-node'
import Bottleneck from 'bottleneck'
import { unlessCode } from '../../../../shared/errors/errors.ts'
import { unlessAborted } from '../../../../shared/runtime/timing.ts'
import { type Clients, type Connection, connect } from './connect.ts'
import { toCloudError } from './read-error.ts'

const unlessMissing = unlessCode('cloud_not_found')

/** One namespace of a cluster. Every method throws a `CloudError`. */
export class Cluster {
  readonly connection: Connection
  readonly #env: NodeJS.ProcessEnv
  readonly #pace = new Bottleneck({ minTime: 10, maxConcurrent: 10 })
  #clients: Promise<Clients> | undefined

  constructor(connection: Connection, env: NodeJS.ProcessEnv) {
    this.connection = connection
    this.#env = env
  }

  findServer(): Promise<string> {
    return this.#call(async ({ server }) => server)
  }

  /** A dry run gives the Pod as the cluster's defaults and webhooks would leave it. */
  createPod(body: V1Pod, dryRun?: 'All'): Promise<V1Pod> {
    return this.#call(({ core }, namespace) => core.createNamespacedPod({ namespace, body, dryRun }))
  }

  findPod(name: string): Promise<V1Pod | undefined> {
    return this.#call(({ core }, namespace) => core.readNamespacedPod({ namespace, name })).catch(
      unlessMissing,
    )
  }

  listPods(labelSelector: string): Promise<V1Pod[]> {
    return this.#call(
      async ({ core }, namespace) => (await core.listNamespacedPod({ namespace, labelSelector })).items,
    )
  }

  /** Deletes this very Pod, and never a later one of its name. */
  async deletePod({ metadata }: V1Pod, gracePeriodSeconds?: number): Promise<void> {
    const { name = '', uid } = metadata ?? {}
    const body = { preconditions: { uid }, gracePeriodSeconds }
    await this.#call(({ core }, namespace) => core.deleteNamespacedPod({ namespace, name, body })).catch(
      unlessMissing,
    )
  }

  async createSecret(body: V1Secret): Promise<void> {
    await this.#call(({ core }, namespace) => core.createNamespacedSecret({ namespace, body })).catch(
      unlessCode('cloud_name_taken'),
    )
  }

  listQuotas(): Promise<V1ResourceQuota[]> {
    return this.#call(
      async ({ core }, namespace) => (await core.listNamespacedResourceQuota({ namespace })).items,
    )
  }

  may(verb: string, resource: string): Promise<boolean> {
    return this.#call(async ({ authorization }, namespace) => {
      const body = { spec: { resourceAttributes: { namespace, verb, resource } } }
      return (await authorization.createSelfSubjectAccessReview({ body })).status?.allowed === true
    })
  }

  async #call<T>(call: (clients: Clients, namespace: string) => Promise<T>): Promise<T> {
    const { namespace, timeoutSeconds } = this.connection
    try {
      this.#clients ??= connect(this.connection, this.#env)
      const clients = await this.#clients
      return await this.#pace.schedule(() =>
        // The client's own time limit does not cover a credential plugin.
        unlessAborted(call(clients, namespace), AbortSignal.timeout(timeoutSeconds * 2000)),
      )
    } catch (thrown) {
      const error = toCloudError(thrown, namespace)
      // The kubeconfig may have been mended since it was read.
      if (error.code === 'cloud_refused' || error.code === 'cloud_unavailable') this.#clients = undefined
      throw error
    }
  }
}
