import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { hangUp, listen } from '../../../shared/http/server.ts'
import { cpusOf, findImage, findInvalidField, usageOf } from './check-instance.ts'
import { bootVm } from './vm.ts'

const TOKEN = 'ya29.test-access-token'
const PROJECT = 'acme'
const LIMITS = {
  CPUS: 100,
  N2_CPUS: 100,
  PREEMPTIBLE_CPUS: 0,
  IN_USE_ADDRESSES: 100,
  SSD_TOTAL_GB: 5000,
  DISKS_TOTAL_GB: 5000,
  HDB_TOTAL_GB: 5000,
  INSTANCES: 100,
  CPUS_ALL_REGIONS: 200,
}
/** Small, so that lists have several pages. */
const PAGE_SIZE = 5
/** How long an operation takes, and how long the quota's figures lag behind. */
const DELAY_MS = 300

export const refusal = (code, reason, message) => ({
  code,
  body: { error: { code, message, errors: [{ message, domain: 'global', reason }] } },
})
const notFound = (what) => refusal(404, 'notFound', `The resource '${what}' was not found`)
const regionOf = (zone) => zone.slice(0, -2)

/**
 * The Compute Engine API for one project. It enforces `limits`, of which `others` use some, and its VMs run their start-up
 * scripts. A test can set:
 * - `stockOut`, the zones that have no machines, and `hidden`, usage that the quota's figures do not show;
 * - `before(call)`, which may give a refusal or "drop", and `after(call)`, which may give "drop" to lose the answer;
 * - `boots`, false for VMs that never run their script, and `beforeDone`, which operations wait for.
 */
export async function startCompute() {
  const instances = new Map()
  const operations = new Map()
  const byRequestId = new Map()
  const working = new Set()

  function used(metric, region, isCounted = () => true) {
    const inScope = ({ zone }) => metric === 'CPUS_ALL_REGIONS' || regionOf(zone) === region
    return [...instances.values()]
      .filter(inScope)
      .filter(isCounted)
      .reduce((sum, { usage }) => sum + (usage[metric] ?? 0), compute.others[metric] ?? 0)
  }
  const quotasOf = (region) =>
    Object.entries(compute.limits)
      .filter(
        ([metric]) =>
          (metric === 'CPUS_ALL_REGIONS') === (region === undefined) && metric !== 'CPUS_PER_VM_FAMILY',
      )
      .map(([metric, limit]) => ({
        metric,
        limit,
        usage: used(metric, region, ({ madeAt }) => Date.now() - madeAt > 2 * DELAY_MS),
      }))

  function operate(work, requestId) {
    const operation = {
      kind: 'compute#operation',
      id: String(operations.size + 1),
      name: `operation-${randomUUID()}`,
      status: 'RUNNING',
      clientOperationId: requestId,
    }
    operations.set(operation.name, operation)
    if (requestId) byRequestId.set(requestId, operation)
    const done = setTimeout(DELAY_MS)
      .then(() => compute.beforeDone?.())
      .then(work)
      .then((error) =>
        Object.assign(
          operation,
          { status: 'DONE' },
          error && { error: { errors: [error] }, httpErrorStatusCode: 403 },
        ),
      )
      .finally(() => working.delete(done))
    working.add(done)
    return operation
  }

  function findObstacle(zone, usage) {
    const region = regionOf(zone)
    const metric = Object.keys(usage).find(
      (metric) =>
        usage[metric] > 0 &&
        used(metric, region) + (compute.hidden[metric] ?? 0) + usage[metric] > compute.limits[metric],
    )
    if (metric) {
      const limit = compute.limits[metric]
      const message = `Quota '${metric}' exceeded.  Limit: ${limit.toFixed(1)} ${metric === 'CPUS_ALL_REGIONS' ? 'globally' : `in region ${region}`}.`
      return {
        code: 'QUOTA_EXCEEDED',
        message,
        errorDetails: [
          { quotaInfo: { metricName: `compute.googleapis.com/${metric.toLowerCase()}`, limit } },
        ],
      }
    }
    const message = `The zone '${zone}' does not have enough resources available to fulfill the request.`
    return compute.stockOut.includes(zone)
      ? { code: 'ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS', message }
      : undefined
  }

  function insert(zone, spec, requestId) {
    if (byRequestId.has(requestId)) return byRequestId.get(requestId)
    const field = findInvalidField(spec, zone)
    if (field) throw refusal(400, 'invalid', `Invalid value for field 'resource.${field}'.`)
    const key = `${zone}/${spec.name}`
    if (instances.has(key)) throw refusal(409, 'alreadyExists', `The resource '${key}' already exists`)
    const usage = usageOf(spec)
    const obstacle = findObstacle(zone, usage)
    if (obstacle) compute.failures.push(obstacle.code)
    if (obstacle) return operate(() => obstacle, requestId)

    const metadata = Object.fromEntries(spec.metadata.items.map(({ key, value }) => [key, value]))
    const instance = {
      key,
      name: spec.name,
      zone,
      spec,
      usage,
      metadata,
      labels: spec.labels,
      status: 'PROVISIONING',
      madeAt: Date.now(),
      creationTimestamp: new Date().toISOString(),
    }
    instances.set(key, instance)
    compute.made.push(instance)
    compute.disks.add(key)
    compute.mostAtOnce = Math.max(compute.mostAtOnce, instances.size)
    return operate(async () => {
      if (compute.boots) instance.vm = await bootVm(metadata, compute.image)
      instance.status = 'RUNNING'
      instance.vm?.poweredOff.then(() => {
        if (instance.status === 'RUNNING') instance.status = 'TERMINATED'
      })
    }, requestId)
  }

  async function destroy(instance) {
    instance.status = 'STOPPING'
    instance.destroying ??= instance.vm?.destroy()
    await instance.destroying
    instances.delete(instance.key)
    if (instance.spec?.disks[0].autoDelete) compute.disks.delete(instance.key)
  }

  function answer(method, path, query, body) {
    const [, zone, kind, name, more] = /^\/zones\/([^/]+)\/(\w+)(?:\/([^/]+))?(?:\/(\w+))?$/.exec(path) ?? []
    const [, region] = /^\/regions\/([^/]+)$/.exec(path) ?? []
    const show = ({ name, status, labels, creationTimestamp }) => ({
      kind: 'compute#instance',
      name,
      status,
      labels,
      creationTimestamp,
    })
    if (path === '') return { name: PROJECT, quotas: quotasOf(undefined) }
    if (region && compute.hasNoFigures)
      return {
        name: region,
        quotaStatusWarning: { code: 'UNREACHABLE', message: 'Quota information is unavailable.' },
      }
    if (region) return { name: region, status: 'UP', quotas: quotasOf(region) }
    if (kind === 'machineTypes' && cpusOf(name)) return { name, guestCpus: cpusOf(name) }
    if (kind === 'operations' && operations.has(name)) return operations.get(name)
    if (kind === 'instances' && method === 'POST')
      return insert(zone, JSON.parse(body), query.get('requestId'))
    if (kind === 'instances' && !name) {
      const [, label, value] = /^labels\.([\w-]+) = "?([\w-]+)"?$/.exec(query.get('filter'))
      const all = [...instances.values()].filter(
        (instance) => instance.zone === zone && instance.labels?.[label] === value,
      )
      const start = Number(query.get('pageToken') ?? 0)
      const items = all.slice(start, start + PAGE_SIZE).map(show)
      return {
        items: items.length > 0 ? items : undefined,
        nextPageToken: start + PAGE_SIZE < all.length ? String(start + PAGE_SIZE) : undefined,
      }
    }
    const instance = kind === 'instances' && instances.get(`${zone}/${name}`)
    if (!instance) throw notFound(`projects/${PROJECT}${path}`)
    if (more === 'serialPort' && instance.status !== 'RUNNING')
      throw refusal(400, 'resourceNotReady', `The resource '${instance.key}' is not ready`)
    if (more === 'serialPort') return { contents: instance.vm?.console ?? '' }
    if (method === 'GET') return show(instance)
    const isBusy = instance.status === 'PROVISIONING'
    return operate(() =>
      isBusy ? { code: 'RESOURCE_NOT_READY', message: 'The resource is being created.' } : destroy(instance),
    )
  }

  const server = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming
    const { pathname, searchParams } = new URL(incoming.url, compute.url)
    const [, project, path] = /^\/compute\/v1\/projects\/([^/]+)(.*)$/.exec(pathname) ?? []
    const call = { method, path, isInsert: method === 'POST' && path?.endsWith('/instances') }
    let reply
    try {
      const body = await text(incoming)
      if (headers.authorization !== `Bearer ${TOKEN}`)
        throw refusal(401, 'authError', 'Request had invalid authentication credentials.')
      const image = method === 'GET' && findImage(pathname)
      if (project !== PROJECT && !image) throw notFound(`projects/${project}`)
      reply = await compute.before?.(call)
      if (reply === 'drop') return outgoing.destroy()
      reply ??= {
        code: 200,
        body: structuredClone(image || answer(method, path, searchParams, body)),
      }
    } catch (thrown) {
      if (!thrown.body && incoming.complete)
        compute.faults.push(`${method} ${incoming.url}: ${thrown.message}`)
      reply = thrown.body ? thrown : refusal(500, 'backendError', 'Internal error.')
    }
    if ((await compute.after?.(call)) === 'drop') return outgoing.destroy()
    outgoing.writeHead(reply.code, { 'content-type': 'application/json' }).end(JSON.stringify(reply.body))
  })

  const fresh = () => ({
    ...{
      limits: { ...LIMITS },
      others: {},
      hidden: {},
      stockOut: [],
      boots: true,
      image: {},
      hasNoFigures: false,
    },
    ...{ before: undefined, after: undefined, beforeDone: undefined, made: [], failures: [], mostAtOnce: 0 },
  })
  const url = await listen(server)
  const compute = {
    ...fresh(),
    url,
    instances,
    disks: new Set(),
    faults: [],
    env: { TEST_GOOGLE_TOKEN: TOKEN },
    pool: (more = {}) => ({
      ...{
        name: 'cloud',
        kind: 'gce',
        project: PROJECT,
        zones: ['us-central1-a', 'us-central1-b'],
        machineType: 'e2-standard-2',
        usdPerHour: 0.06,
      },
      ...{
        apiEndpoint: url,
        accessTokenEnv: 'TEST_GOOGLE_TOKEN',
        refreshSeconds: 0.5,
        idleSeconds: 2,
        ...more,
      },
    }),
    leftovers: () => [...instances.keys(), ...compute.disks, ...compute.faults],
    reset: () => Object.assign(compute, fresh()),
    /** Puts an instance there that no insert made. */
    plant: (zone, name, labels) =>
      instances.set(`${zone}/${name}`, {
        key: `${zone}/${name}`,
        zone,
        name,
        labels,
        status: 'RUNNING',
        usage: {},
        madeAt: 0,
      }),
    async preempt(instance, { withNotice }) {
      instance.status = 'STOPPING'
      if (withNotice) await instance.vm.shutDown()
      await destroy(instance)
    },
    async stop() {
      await hangUp(server)
      await Promise.all(working)
      await Promise.all([...instances.values()].map(destroy))
    },
  }
  return compute
}
