import { z } from 'zod'

/** Something that a person did, or an agent for one. */
export const act = z.object({
  did: z.enum([
    'dispatched',
    'answered',
    'steered',
    'approved',
    'accepted',
    'rejected',
    'cancelled',
    'discarded',
    'asked_to_land',
  ]),
  /** `operator`, `user:NAME`, `peer:NAME`, `forge:LOGIN` for a comment, or `config` for a watch that is in it. */
  by: z.string(),
  at: z.iso.datetime(),
})
export type Act = z.infer<typeof act>

export const nameActor = (by: string): string =>
  by
    .replace(/^(operator|config)$/, 'the $1')
    .replace(/^user:/, '')
    .replace(/^peer:/, 'the peer ')
    .replace(/^forge:(.*)/, '$1 on the forge')

const nameDeed = (did: Act['did']): string => did.replaceAll('_', ' ')

/** Such as "dispatched by ann, accepted by the operator". */
export const describeActs = (acts: readonly Pick<Act, 'did' | 'by'>[]): string =>
  [...new Set(acts.map(({ did, by }) => `${nameDeed(did)} by ${nameActor(by)}`))].join(', ')

/** A line for each person, such as "ann: dispatched 2, answered 1". */
export const describePeople = (counts: readonly (Pick<Act, 'did' | 'by'> & { times: number })[]): string[] =>
  [...new Set(counts.map(({ by }) => by))].map((by) => {
    const deeds = counts.flatMap((one) => (one.by === by ? `${nameDeed(one.did)} ${one.times}` : []))
    return `${nameActor(by)}: ${deeds.join(', ')}`
  })
