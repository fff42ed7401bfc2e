import { z } from 'zod'
import { limits, network } from '../contracts/computer-terms.ts'
import { commands, review } from '../contracts/dispatch-request.ts'
import { landingMethod } from '../contracts/landing.ts'
import { filledText, strictObject, text } from '../contracts/parse.ts'
import { sandboxMode } from '../contracts/receipts.ts'
import { watchTerms } from '../contracts/watches.ts'
import { httpUrl, name, positive, seconds, usd, variable } from './fields.ts'
import { type Model, modelEntry, wires } from './models.ts'
import { pool } from './pools.ts'
import { PRESETS } from './presets.ts'
import { type Profile, profileEntry } from './profiles.ts'

export const DEFAULT_MODEL = 'stealth/ox-alpha'

const lane = strictObject({
  name: z.string().regex(/^[\w.@+-]+( [\w.@+-]+)*$/, 'must be letters, digits, spaces and . _ - @ +'),
  preset: z.enum(Object.keys(PRESETS)).optional(),
  baseUrl: httpUrl.optional(),
  apiKeyEnv: variable.optional(),
  wires: wires.optional(),
  models: z
    .record(
      name,
      modelEntry.nullable().transform((entry) => entry ?? {}),
    )
    .refine((all) => Object.keys(all).length > 0, 'must name at least one model'),
  silenceSeconds: seconds.default(600),
  limits: strictObject({
    requestsPerMinute: positive.optional(),
    tokensPerMinute: positive.optional(),
    requestsPerDay: positive.optional(),
    concurrency: positive.optional(),
  }).optional(),
})

const budgets = strictObject({
  chatConcurrency: positive.default(4),
  chatConcurrencyMax: positive.optional(),
  computersPerChat: positive.default(30),
  fleetConcurrency: positive.default(64),
  dispatchCostUsd: usd.default(10),
  dailyCostUsd: usd.default(100),
}).transform((all) => ({
  ...all,
  chatConcurrencyMax: all.chatConcurrencyMax ?? Math.max(8, all.chatConcurrency),
}))

export const pullRequests = strictObject({
  draft: z.boolean().default(false),
  maxOpen: positive.optional(),
  maxFollowUps: z.int().min(0).max(100).default(3),
  /** Names, or their beginnings before a `*`. */
  ignoreChecks: z.array(filledText(200)).default([]),
  title: filledText(200)
    .refine(
      (text) => !/\{(?!(title|task|issue)\})\w*\}/.test(text),
      'may hold only {title}, {task} and {issue}',
    )
    .default('{title}'),
})

export const landingRules = strictObject({
  /** Without it, work lands only when somebody asks. */
  when: z.enum(['approved', 'green']).optional(),
  method: landingMethod.default('squash'),
  batch: positive.max(1000).optional(),
  atOnce: positive.max(100).default(4),
})

const variables = z.array(variable).optional()

export const commitAuthor = z
  .string()
  .regex(/^[^<>\n\0]*[\p{L}\p{N}][^<>\n\0]* <[^<>\s\0]+>$/u, 'must be like "Night Shift <bot@example.com>"')

const repository = strictObject({
  url: filledText(4000),
  setup: commands.optional(),
  validate: commands.optional(),
  review,
  env: z
    .record(variable, z.union([text(30_000), z.union([z.number(), z.boolean()]).transform(String)]))
    .default({}),
  sandbox: sandboxMode.optional(),
  network: network.optional(),
  limits: limits.optional(),
  secrets: strictObject({ setup: variables, harness: variables, validate: variables }).optional(),
  commitAuthor: commitAuthor.optional(),
  signingKey: filledText(4000).optional(),
  watch: watchTerms.optional(),
  pullRequests: pullRequests.prefault({}),
  land: landingRules.prefault({}),
})

const rates = z.array(strictObject({ writes: positive, seconds })).optional()

const forge = strictObject({
  kind: z.enum(['github', 'gitea', 'openagents']),
  url: httpUrl.optional(),
  tokenEnv: variable.optional(),
  app: strictObject({
    id: z.union([positive, filledText(100)]),
    installationId: positive.optional(),
    privateKeyEnv: variable.default('GITHUB_APP_PRIVATE_KEY'),
  }).optional(),
  pollSeconds: seconds.default(30),
  timeoutSeconds: seconds.max(600).default(20),
  readsPerMinute: positive.nullable().optional(),
  writeLimits: rates,
  pullRequestLimits: rates,
  pushLimits: rates,
})
  .refine(({ kind, url }) => kind !== 'gitea' || url, { path: ['url'], message: 'is required for Gitea' })
  .refine(({ kind, app }) => kind === 'github' || !app, { path: ['app'], message: 'is only for GitHub' })
export type ForgeConfig = z.infer<typeof forge>

const recovery = strictObject({
  checkpointSeconds: z.number().min(0).max(3600).default(3),
  hostTimeoutSeconds: seconds.min(2).default(15),
  maxHostLosses: z.int().min(0).default(5),
  laneWaitSeconds: seconds.default(120),
  peerDormantSeconds: seconds.default(900),
  pauseAfterFailures: positive.nullable().default(5),
  maxRepeats: positive.min(2).nullable().default(5),
})

const someDays = z.number().positive().max(36_500).nullable()
const days = someDays.default(null)

const retention = strictObject({
  outputDays: days,
  journalDays: days,
  ledgerDays: days,
  checkpointDays: days,
  /** Its default spares what was stored before there was one. */
  settledDays: someDays.optional(),
})
export type Retention = z.infer<typeof retention>

const webhook = strictObject({
  url: httpUrl.optional(),
  urlEnv: variable.optional(),
  format: z.enum(['json', 'slack']).default('json'),
}).refine(({ url, urlEnv }) => Boolean(url) !== Boolean(urlEnv), 'needs either a url or a urlEnv')

export const configFile = strictObject({
  model: name.default(DEFAULT_MODEL),
  fallbackModels: z.array(name).default([]),
  sandbox: sandboxMode.default('required'),
  sandboxPaths: z.array(z.string().startsWith('/', 'must be an absolute path')).default([]),
  network: network.default({ allow: [] }),
  limits: limits.default({}),
  publicUrl: httpUrl.optional(),
  lanes: z.array(lane).default([]),
  budgets: budgets.prefault({}),
  pools: z
    .array(pool)
    .min(1)
    .prefault([{ name: 'local', kind: 'local' }]),
  repositories: z.array(repository).default([]),
  profiles: z.array(profileEntry).default([]),
  forges: z.array(forge).default([]),
  recovery: recovery.prefault({}),
  retention: retention.prefault({}),
  webhook: webhook.optional(),
})
export type ConfigFile = z.infer<typeof configFile>

export type Lane = Omit<ConfigFile['lanes'][number], 'models'> & {
  baseUrl: string
  models: Record<string, Model>
}
export type Config = Omit<ConfigFile, 'lanes' | 'profiles'> & { lanes: Lane[]; profiles: Profile[] }
export type Budgets = Config['budgets']
