import { z } from 'zod'
import { commands } from '../contracts/dispatch-request.ts'
import { filledText, strictObject } from '../contracts/parse.ts'
import { parseQuantity, QUANTITY } from '../units/quantity.ts'
import { httpUrl, name, positive, seconds, usd, variable } from './fields.ts'

const common = {
  name,
  harnessesPerProcess: positive.default(100),
  minFreeMemoryMb: positive.nullable().default(256),
  minFreeDiskMb: positive.nullable().default(512),
  maxLoadPerCpu: z.number().positive().nullable().default(20),
  /** What the hosts that Oxfleet starts for it report. A machine that joins speaks for itself. */
  capabilities: z.array(filledText(200)).max(100).default([]),
}

const standingPool = strictObject({
  ...common,
  kind: z.enum(['local', 'joined']),
  slots: positive.optional(),
})

/** What the pools for which Oxfleet makes machines have in common. */
const cloud = {
  ...common,
  slots: positive.default(1),
  idleSeconds: z.number().min(0).max(86_400).default(60),
  joinSeconds: seconds.default(600),
  maxRunSeconds: positive
    .min(900)
    .max(120 * 86_400)
    .default(4 * 3600),
  refreshSeconds: seconds.default(15),
  timeoutSeconds: seconds.max(600).default(30),
}

const id = (example: string) => z.string().regex(/^[a-z][-a-z0-9.:]*$/, `must be a name such as ${example}`)
const byMetric = z
  .record(z.string().regex(/^[A-Z][A-Z0-9_]*$/, 'must be a quota metric, such as CPUS'), z.number().min(0))
  .default({})

const gcePool = strictObject({
  ...cloud,
  kind: z.literal('gce'),
  project: id('my-project'),
  zones: z.array(z.string().regex(/^[a-z]+-[a-z]+\d+-[a-z]$/, 'must be a zone such as us-central1-a')).min(1),
  machineType: id('e2-standard-2'),
  usdPerHour: usd.max(10_000),
  maxVms: positive.optional(),
  spot: z.boolean().default(false),
  /** The defaults of these two depend on the machine type. */
  image: filledText(500).optional(),
  diskType: z.enum(['pd-standard', 'pd-balanced', 'pd-ssd', 'hyperdisk-balanced']).optional(),
  diskGb: positive.min(10).default(30),
  network: filledText(500).optional(),
  subnetwork: filledText(500).optional(),
  externalAddress: z.boolean().default(true),
  serviceAccount: z.email('must be the e-mail address of a service account').optional(),
  setup: commands.default([]),
  headroom: byMetric,
  quotas: byMetric,
  apiEndpoint: httpUrl.optional(),
  accessTokenEnv: variable.optional(),
})
export type GcePool = z.infer<typeof gcePool>

const NO_QUANTITY = 'must be a quantity such as 2, 500m or 4Gi'
const quantities = z.record(
  filledText(317),
  z
    .union([z.string(), z.number()], NO_QUANTITY)
    .transform((given) => String(given).trim())
    .pipe(z.string().regex(QUANTITY, NO_QUANTITY)),
)
/** `512m` is half a byte. */
const resources = quantities
  .refine(({ memory }) => !(parseQuantity(memory ?? '1Gi') < 2 ** 26), {
    path: ['memory'],
    message: 'is too little for a host. Mebibytes are written as in 512Mi',
  })
  .default({})
/** YAML reads `true` and `3` as other than text, and Kubernetes takes only text. */
const label = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String)
const labels = z.record(filledText(317), label).default({})

const kubernetesPool = strictObject({
  ...cloud,
  kind: z.literal('kubernetes'),
  namespace: z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'must be a name such as oxfleet-hosts'),
  image: z.string().regex(/^\S+$/, 'must be an image such as registry.example.com/oxfleet:1'),
  resources: strictObject({ requests: resources, limits: resources }).default({
    requests: { cpu: '1', memory: '2Gi' },
    limits: { memory: '4Gi' },
  }),
  maxPods: positive.optional(),
  usdPerHour: usd.max(10_000).default(0),
  headroom: quantities.default({}),
  kubeconfig: filledText(4000).optional(),
  context: filledText(500).optional(),
  privileged: z.boolean().default(false),
  labels,
  annotations: labels,
  nodeSelector: labels,
  tolerations: z
    .array(
      strictObject({
        key: z.string().optional(),
        operator: z.enum(['Equal', 'Exists']).optional(),
        value: label.optional(),
        effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional(),
        tolerationSeconds: z.int().optional(),
      }),
    )
    .default([]),
  imagePullSecrets: z
    .array(z.union([name, strictObject({ name }).transform(({ name }) => name)], "must be a Secret's name"))
    .default([]),
  priorityClassName: name.optional(),
  runtimeClassName: name.optional(),
})
export type KubernetesPool = z.infer<typeof kubernetesPool>

export const pool = z.discriminatedUnion('kind', [standingPool, gcePool, kubernetesPool], {
  error: ({ code }) =>
    code === 'invalid_union' ? 'must be "local", "joined", "gce" or "kubernetes"' : undefined,
})
export type Pool = z.infer<typeof pool>

/** A pool for which Oxfleet makes machines. */
export type CloudPool = GcePool | KubernetesPool

export const isCloudPool = (pool: Pool): pool is CloudPool => pool.kind !== 'local' && pool.kind !== 'joined'
export const cloudPools = ({ pools }: { pools: readonly Pool[] }): CloudPool[] => pools.filter(isCloudPool)
