import type { protos } from '@google-cloud/compute'
import Bottleneck from 'bottleneck'
import { z } from 'zod'
import type { Reading } from '../../../../shared/cloud/quota.ts'
import { positive } from '../../../../shared/config/fields.ts'
import { unlessCode } from '../../../../shared/errors/errors.ts'
import { unlessAborted } from '../../../../shared/runtime/timing.ts'
import { CloudError } from '../contract/cloud-error.ts'
import { type Clients, type Connection, connect } from './connect.ts'
import { GLOBAL } from './machine-type.ts'
import { findOperationError, operation, toCloudError } from './read-error.ts'

export type InstanceSpec = protos.google.cloud.compute.v1.IInstance

export interface InstanceRef {
  zone: string
  name: string
}

const instance = z.object({
  name: z.string(),
  status: z.string(),
  labels: z.record(z.string(), z.string()),
  creationTimestamp: z.string().nullish(),
})
export type Instance = z.infer<typeof instance>

const image = z.object({
  name: z.string(),
  architecture: z.string().nullish(),
  diskSizeGb: z.coerce.number().default(0),
})
const started = z.object({ latestResponse: operation })
const quotas = z.array(
  z.object({ metric: z.string(), limit: z.number().default(0), usage: z.number().default(0) }),
)

/** Well inside the 1,500 requests a minute that a project may make of each kind. */
const PACE = { minTime: 50, maxConcurrent: 10 }
/** Retries are their callers' business. */
const ONCE = { retry: null }

const unlessMissing = unlessCode('cloud_not_found')

/** One project's Compute Engine API. Every method throws a `CloudError`. */
export class Compute {
  readonly connection: Connection
  readonly #env: NodeJS.ProcessEnv
  readonly #pace = new Bottleneck(PACE)
  readonly #cpus = new Map<string, number>()
  #clients: Promise<Clients> | undefined

  constructor(connection: Connection, env: NodeJS.ProcessEnv) {
    this.connection = connection
    this.#env = env
  }

  /** Gives its operation's name. A repeat with the same `requestId` gives the same one. */
  insert(zone: string, instanceResource: InstanceSpec, requestId: string): Promise<string> {
    return this.#call(async ({ instances }, project) => {
      const [result] = await instances.insert({ project, zone, instanceResource, requestId }, ONCE)
      return started.parse(result).latestResponse.name
    })
  }

  /** Undefined when there is no such instance. */
  delete({ zone, name }: InstanceRef): Promise<string | undefined> {
    return this.#call(async ({ instances }, project) => {
      const [result] = await instances.delete({ project, zone, instance: name }, ONCE)
      return started.parse(result).latestResponse.name
    }).catch(unlessMissing)
  }

  /** Undefined once Google has forgotten the operation. */
  readOperation(zone: string, name: string) {
    return this.#call(async ({ operations }, project) => {
      const found = operation.parse((await operations.get({ project, zone, operation: name }, ONCE))[0])
      return { isDone: found.status === 'DONE', error: findOperationError(found) }
    }).catch(unlessMissing)
  }

  find({ zone, name }: InstanceRef): Promise<Instance | undefined> {
    return this.#call(async ({ instances }, project) =>
      instance.parse((await instances.get({ project, zone, instance: name }, ONCE))[0]),
    ).catch(unlessMissing)
  }

  list(zone: string, label: string, value: string): Promise<Instance[]> {
    return this.#call(async ({ instances }, project) => {
      const [found] = await instances.list({ project, zone, filter: `labels.${label} = "${value}"` }, ONCE)
      return z
        .array(instance)
        .parse(found)
        .filter(({ labels }) => labels[label] === value)
    })
  }

  readConsole({ zone, name }: InstanceRef): Promise<string> {
    return this.#call(async ({ instances }, project) => {
      const request = { project, zone, instance: name, start: -65_536 }
      const [output] = await instances.getSerialPortOutput(request, ONCE)
      return output.contents ?? ''
    })
  }

  async countCpus(zone: string, machineType: string): Promise<number> {
    const key = `${zone}/${machineType}`
    const cpus =
      this.#cpus.get(key) ??
      (await this.#call(async ({ machineTypes }, project) =>
        positive.parse((await machineTypes.get({ project, zone, machineType }, ONCE))[0].guestCpus),
      ))
    this.#cpus.set(key, cpus)
    return cpus
  }

  /** `path` is a name, or as an insert takes it. */
  readImage(path: string) {
    const [, owner, family, name = path] =
      /(?:projects\/([^/]+)\/)?global\/images\/(family\/)?([^/]+)$/.exec(path) ?? []
    return this.#call(async ({ images }, own) => {
      const project = owner ?? own
      const asking = family
        ? images.getFromFamily({ project, family: name }, ONCE)
        : images.get({ project, image: name }, ONCE)
      return image.parse((await asking)[0])
    })
  }

  /** Whether the credentials are those of somebody who signed in. */
  isPerson(): Promise<boolean> {
    return this.#call(async ({ isPerson }) => isPerson)
  }

  /** The region's quotas, and the project's global ones. */
  async readQuotas(region: string): Promise<Reading[]> {
    const toReadings = (scope: string, found: unknown) =>
      quotas.parse(found).map(({ metric, ...figures }) => ({ resource: metric, scope, ...figures }))
    const [regional, global] = await Promise.all([
      this.#call(async ({ regions }, project) => {
        const [{ quotas, quotaStatusWarning }] = await regions.get({ project, region }, ONCE)
        if (quotas?.length) return toReadings(region, quotas)
        throw new CloudError(
          'cloud_unavailable',
          `Google sent no figures. ${quotaStatusWarning?.message ?? ''}`,
        )
      }),
      this.#call(async ({ projects }, project) =>
        toReadings(GLOBAL, (await projects.get({ project }, ONCE))[0].quotas),
      ),
    ])
    return [...regional, ...global]
  }

  async #call<T>(call: (clients: Clients, project: string) => Promise<T>): Promise<T> {
    const { project, timeoutSeconds } = this.connection
    try {
      this.#clients ??= connect(this.connection, this.#env)
      const clients = await this.#clients
      return await this.#pace.schedule(() =>
        unlessAborted(call(clients, project), AbortSignal.timeout(timeoutSeconds * 2000)),
      )
    } catch (thrown) {
      const error = toCloudError(thrown)
      // The credentials may have been renewed since they were read.
      if (error.code === 'cloud_refused') this.#clients = undefined
      throw error
    }
  }
}
