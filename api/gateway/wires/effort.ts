import type { Target } from './wire.ts'

const LEVELS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']

/**
 * The reasoning effort to ask for: of those that the model takes, the nearest to what is wanted. A goal's wins over
 * what OpenCode chose by default, but a user's own program keeps its choice.
 */
export function chooseEffort({ model, effort, isOurs }: Target, own: unknown): unknown {
  if (!isOurs && own != null) return own
  const wanted = effort ?? own
  if (typeof wanted !== 'string' || model.reasoning === false) return undefined
  if (!model.efforts) return wanted
  const distance = (level: string) => Math.abs(LEVELS.indexOf(level) - LEVELS.indexOf(wanted))
  // Some thought was asked for, so none is not near.
  const levels = model.efforts.filter((level) => LEVELS.indexOf(level) > 0 || level === wanted)
  return levels.toSorted((a, b) => distance(a) - distance(b))[0]
}
