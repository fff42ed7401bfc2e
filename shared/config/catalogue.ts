import data from './catalogue.json' with { type: 'json' }
import { type CatalogueEntry, catalogueEntry } from './models.ts'

const PROVIDERS: Record<string, Record<string, unknown>> = data.providers

/** Only the very id matches, since a model with a similar name may cost ten times as much. */
export function findInCatalogue(provider: string | undefined, id: string): CatalogueEntry | undefined {
  const models = PROVIDERS[provider ?? ''] ?? {}
  // Gemini takes an id with this prefix or without.
  const key = id.replace(/^models\//, '')
  return Object.hasOwn(models, key) ? catalogueEntry.parse(models[key]) : undefined
}
