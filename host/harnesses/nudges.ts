import type { Ending } from '../../shared/contracts/wires.ts'

const FINISH = 'When all of the task is done, end with a short summary of what you did.'

/** What a model is told after a reply that was no answer. */
export const NUDGES: Partial<Record<Ending, string>> = {
  cut_off: `Your last reply was cut off at the output limit. Go on from where it stopped, in smaller steps: think less before each, and write a long file in parts. ${FINISH}`,
  filtered: `Your last reply was stopped by the provider's content filter, so the task is not finished. Go on with what you can do. ${FINISH}`,
  refused: `Your last reply ended as a refusal, so the task is not finished. Go on with it if you can, or else say what stands in the way. ${FINISH}`,
  garbled: `The tool call in your last reply could not be read, so it was not made. Make it again, or a simpler one. ${FINISH}`,
  empty: `Your last reply had no words in it. Go on with the task. ${FINISH}`,
}
