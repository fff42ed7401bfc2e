import Papa from 'papaparse'
import { type RequestView, requestView } from '../../shared/contracts/fleet.ts'

/** A provider names the served model, so a cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export const toLedgerCsv = (requests: readonly RequestView[]): string =>
  Papa.unparse(
    {
      fields: Object.keys(requestView.shape),
      // A very small number would otherwise be written with an exponent.
      data: requests.map((request) => ({ ...request, costUsd: request.costUsd?.toFixed(9) })),
    },
    { escapeFormulae: /^[=+\-@\t\r]/, newline: '\n' },
  ).trimEnd()
