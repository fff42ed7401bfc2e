import { z } from 'zod'
import { agentName, DEFAULT_HARNESS, HARNESSES, harnessName, type Traits } from '../contracts/harnesses.ts'
import { filledText, strictObject, suggest, text } from '../contracts/parse.ts'
import { name, positive, seconds } from './fields.ts'

export const DEFAULT_PROFILE = 'task'
export const GENERAL_PROFILE = 'general-purpose'
export const EXTERNAL_PROFILE = 'external'

export const profileEntry = strictObject({
  name,
  harness: harnessName.optional(),
  command: z.array(text(100_000)).min(1).optional(),
  model: name.optional(),
  capabilities: z.array(filledText(1000)).max(100).optional(),
  concurrency: positive.optional(),
  contextTokens: positive.min(10_000).optional(),
  maxRetries: z.int().min(0).max(20).optional(),
  onRetry: z.enum(['repeat', 'refine', 'split', 'otherHost']).optional(),
  retryModel: name.optional(),
  fallbackProfile: name.nullable().optional(),
  delegates: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  joinedOnly: z.boolean().optional(),
  silenceSeconds: seconds.optional(),
  deadlineSeconds: seconds.optional(),
  commandSeconds: seconds.optional(),
})
type Entry = z.infer<typeof profileEntry>

type Unset = 'command' | 'model' | 'concurrency' | 'contextTokens' | 'retryModel'
export type Profile = Pick<Entry, Unset> & Required<Omit<Entry, Unset>>

export const PLAIN_PROFILE: Omit<Profile, 'name'> = {
  harness: DEFAULT_HARNESS,
  capabilities: [],
  maxRetries: 0,
  onRetry: 'repeat',
  fallbackProfile: null,
  delegates: true,
  silenceSeconds: 300,
  deadlineSeconds: 3600,
  commandSeconds: 1800,
  readOnly: false,
  joinedOnly: false,
}

/** What each is for, and how it copes with trouble when it has a conversation. */
const BUILT_IN: { role: Partial<Profile> & { name: string }; conduct: Partial<Profile> }[] = [
  {
    role: { name: DEFAULT_PROFILE, capabilities: ['implement'] },
    conduct: { silenceSeconds: 120, maxRetries: 2, fallbackProfile: GENERAL_PROFILE },
  },
  {
    role: { name: 'explore', capabilities: ['explore', 'review'], readOnly: true },
    conduct: { silenceSeconds: 60, maxRetries: 1, onRetry: 'refine', fallbackProfile: GENERAL_PROFILE },
  },
  {
    role: { name: GENERAL_PROFILE, capabilities: ['implement', 'explore', 'review', 'plan'] },
    conduct: { silenceSeconds: 300, maxRetries: 2, onRetry: 'split' },
  },
  {
    role: { name: EXTERNAL_PROFILE, capabilities: ['external'], joinedOnly: true },
    conduct: { silenceSeconds: 600, maxRetries: 1, onRetry: 'otherHost' },
  },
]

/**
 * The configured profiles, then the built-in ones that they leave. An entry that is no command and has a built-in name changes only what
 * it states. How `task` is set to run goes for the other built-in ones too, since a task may be given to any of them.
 */
export function resolveProfiles(entries: readonly Entry[]): Profile[] {
  const usual = entries.find(({ name }) => name === DEFAULT_PROFILE)
  const {
    name,
    capabilities,
    concurrency,
    onRetry,
    fallbackProfile,
    readOnly,
    joinedOnly,
    ...inherited
  }: Entry = usual ?? {
    name: '',
  }
  const configured = entries.map((entry) => {
    const builtIn = BUILT_IN.find(({ role }) => role.name === entry.name)
    const defaults = entry.command
      ? { capabilities: builtIn?.role.capabilities ?? [] }
      : { ...builtIn?.role, ...builtIn?.conduct }
    return { ...PLAIN_PROFILE, ...defaults, ...entry }
  })
  const others = BUILT_IN.filter(({ role }) => !entries.some(({ name }) => name === role.name)).map(
    ({ role, conduct }) => ({
      ...PLAIN_PROFILE,
      ...role,
      ...(!usual?.command && conduct),
      ...inherited,
    }),
  )
  return [...configured, ...others]
}

interface Settings {
  model: string
  profiles: readonly Profile[]
}

export const findProfile = ({ profiles }: Settings, name: string | null): Profile | undefined =>
  profiles.find((profile) => profile.name === name) ?? profileOfHarness(profiles, name)

/** A harness's name serves as a profile's: `task`, on that harness. With no capabilities, it gets only the tasks that name it. */
function profileOfHarness(profiles: readonly Profile[], name: string | null): Profile | undefined {
  const harness = agentName.options.find((each) => each === name)
  if (!harness) return undefined
  const usual = profiles.find((profile) => profile.name === DEFAULT_PROFILE && !profile.command)
  const { retryModel, ...inherited }: Omit<Profile, 'name'> = usual ?? {
    ...PLAIN_PROFILE,
    ...BUILT_IN[0]?.conduct,
  }
  return { ...inherited, name: harness, harness, capabilities: [], fallbackProfile: null }
}

/** Undefined when there is such a profile. */
export function explainNoProfile(config: Settings, name: string): string | undefined {
  const names = [...config.profiles.map((profile) => profile.name), ...agentName.options]
  return names.includes(name) ? undefined : `there is no profile "${name}"${suggest(name, names)}`
}

export const harnessOf = (config: Settings, profile: string | null): Traits =>
  HARNESSES[findProfile(config, profile)?.harness ?? DEFAULT_HARNESS]

/** A child has a `model` of its own after a retry on its profile's `retryModel`. */
export const modelOf = (config: Settings, child: { profile: string; model?: string | null }): string =>
  child.model ?? findProfile(config, child.profile)?.model ?? config.model
