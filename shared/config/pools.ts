import { z } from 'zod'
import { commands } from '../contracts/dispatch-request.ts'
import { filledText, strictObject } from '../contracts/parse.ts'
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

const id = (example: string) => z.string().regex(/^[a-z][-a-z0-9.:]*$/, `must be a name such as ${example}`)
const byMetric = z
  .record(z.string().regex(/^[A-Z][A-Z0-9_]*$/, 'must be a quota metric, such as CPUS'), z.number().min(0))
  .default({})

const gcePool = strictObject({
  ...common,
  kind: z.literal('gce'),
  project: id('my-project'),
  zones: z.array(z.string().regex(/^[a-z]+-[a-z]+\d+-[a-z]$/, 'must be a zone such as us-central1-a')).min(1),
  machineType: id('e2-standard-2'),
  usdPerHour: usd.max(10_000),
  slots: positive.default(1),
  maxVms: positive.optional(),
  spot: z.boolean().default(false),
  image: filledText(500).default('projects/debian-cloud/global/images/family/debian-13'),
  diskType: z.enum(['pd-standard', 'pd-balanced', 'pd-ssd', 'hyperdisk-balanced']).default('pd-balanced'),
  diskGb: positive.min(10).default(30),
  network: filledText(500).optional(),
  subnetwork: filledText(500).optional(),
  externalAddress: z.boolean().default(true),
  serviceAccount: z.email('must be the e-mail address of a service account').optional(),
  setup: commands.default([]),
  headroom: byMetric,
  quotas: byMetric,
  idleSeconds: z.number().min(0).max(86_400).default(60),
  joinSeconds: seconds.default(600),
  maxRunSeconds: positive
    .min(900)
    .max(120 * 86_400)
    .default(4 * 3600),
  refreshSeconds: seconds.default(15),
  timeoutSeconds: seconds.max(600).default(30),
  apiEndpoint: httpUrl.optional(),
  accessTokenEnv: variable.optional(),
})
export type GcePool = z.infer<typeof gcePool>

export const pool = z.discriminatedUnion('kind', [standingPool, gcePool], {
  error: ({ code }) => (code === 'invalid_union' ? 'must be "local", "joined" or "gce"' : undefined),
})
export type Pool = z.infer<typeof pool>

export const gcePools = ({ pools }: { pools: readonly Pool[] }): GcePool[] =>
  pools.filter((pool) => pool.kind === 'gce')

export const regionOf = (zone: string): string => zone.replace(/-[a-z]$/, '')
export const regionsOf = ({ zones }: GcePool): string[] => [...new Set(zones.map(regionOf))]
