import type { Client } from '../../client/client.ts'
import { awaitsOperator } from '../../shared/blockers.ts'
import { fleetUsage } from '../../shared/contracts/lanes.ts'
import { EXIT } from '../exit-codes.ts'
import { plain, printJson } from '../terminal.ts'
import { describeEnd } from './describe.ts'
import { describeLaneUsage } from './describe-usage.ts'

export const progressStream = (json: boolean | undefined): NodeJS.WriteStream =>
  json ? process.stderr : process.stdout

/** Prints how the dispatch stands, and gives the exit code that says so. */
export async function report(client: Client, id: string, json: boolean | undefined): Promise<number> {
  const dispatch = await client.dispatch(id)
  const children = await client.children(id)
  const usage = await client.get(`/fleet/usage?dispatchId=${id}`, fleetUsage)
  const lanes = usage.items.length > 1 ? `${describeLaneUsage(usage)}\n\n` : ''
  progressStream(json).write(`\n${plain(lanes + describeEnd(dispatch, children))}\n`)
  if (json) printJson({ dispatch, children })
  if (dispatch.state === 'completed') return EXIT.completed
  return dispatch.state === 'quota-blocked' || awaitsOperator(dispatch, children)
    ? EXIT.needsUser
    : EXIT.incomplete
}
