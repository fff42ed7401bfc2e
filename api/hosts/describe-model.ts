import { findProfile, harnessOf, modelOf } from '../../shared/config/profiles.ts'
import { routesFor, speakingWell } from '../../shared/config/routes.ts'
import type { Config } from '../../shared/config/schema.ts'
import { onlyWireOf } from '../../shared/contracts/harnesses.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import { preferredWires } from '../../shared/lanes/formats.ts'
import { DEFAULT_BUDGET } from '../../shared/planning/context-budget.ts'

interface Child {
  profile: string
  model: string | null
  wire: WireName | null
  lanes: readonly string[]
}

/** What a harness is told of its model. Its format's first route speaks for all, and the gateway adapts to the others. */
export function describeModel(config: Config, child: Child): Assignment['model'] {
  const name = modelOf(config, child)
  const all = routesFor(config, name, child.lanes)
  const wires = preferredWires(all)
  const only = onlyWireOf(harnessOf(config, child.profile))
  const wire = only ?? wires.find((each) => each === child.wire) ?? wires[0] ?? 'chat'
  const models = speakingWell(all, wire).map(({ model }) => model)
  const {
    id = name,
    dialect,
    images = false,
    reasoning = false,
    contextTokens = 0,
    maxOutputTokens = 0,
  } = models[0] ?? {}
  const hasGemini = models.some((model) => model.dialect?.signatureField === 'extra_content')
  const budget = findProfile(config, child.profile)?.contextTokens ?? DEFAULT_BUDGET
  return {
    ...{ name, id, wire, images, reasoning, maxOutputTokens },
    signer: dialect?.needsOpenRouterSdk ? 'openrouter' : hasGemini ? 'google' : null,
    keptTokens: Math.min(budget, Math.max(contextTokens - maxOutputTokens, Math.ceil(contextTokens / 2))),
  }
}
