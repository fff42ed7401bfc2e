import { z } from 'zod'
import { lenient } from './json.ts'

const dollars = z.number().min(0).max(10_000)

/** OpenRouter's own bill, which it puts in the usage of any format. */
export const BILL_IN_USAGE = {
  cost: lenient(dollars),
  is_byok: lenient(z.boolean()),
  cost_details: lenient(z.object({ upstream_inference_cost: lenient(dollars) })),
}

/** Zen's own bill, which comes as text in an event of its own. */
export const billApart = lenient(z.string().min(1).transform(Number).pipe(dollars))

type Bill = z.infer<z.ZodObject<typeof BILL_IN_USAGE>>

/** With the user's own key behind OpenRouter, `cost` is only a fee, and the provider bills the rest. */
export function billOf(usage: Bill | null | undefined): number | undefined {
  const upstream = usage?.is_byok ? usage.cost_details?.upstream_inference_cost : 0
  return usage?.cost == null || upstream == null ? undefined : usage.cost + upstream
}
