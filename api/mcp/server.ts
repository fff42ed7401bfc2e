import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import type { z } from 'zod'
import { getGoal } from '../../db/goals/goals.ts'
import { whileCurrent } from '../../db/leases/leases.ts'
import {
  listAwaitedIds,
  listDelegations,
  noteAnswer,
  noteQuestion,
  setDelegations,
} from '../../db/leases/tool-calls.ts'
import { listSiblings } from '../../db/lifecycle/add-children.ts'
import type { LeaseRow, TokenRow } from '../../db/schema/index.ts'
import { getChildRow, getDispatchRow, getTask } from '../../db/store/rows.ts'
import type { Store } from '../../db/store/store.ts'
import { checkPolicy } from '../../shared/admission/gates.ts'
import type { Config } from '../../shared/config/schema.ts'
import { readSecrets } from '../../shared/config/secrets.ts'
import type { SubTask } from '../../shared/contracts/delegation.ts'
import { DELEGATED_HEADER, HARNESS_TOOLS } from '../../shared/contracts/delegation.ts'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { mayDelegate, planSubTasks } from '../../shared/planning/delegation.ts'
import { termsOf } from '../../shared/planning/terms.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { packageVersion } from '../../shared/runtime/package-root.ts'
import { Redactor } from '../../shared/text/redact.ts'
import { count } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'
import { toOxfleetError } from '../http/problems.ts'
import { takePlan } from './take-plan.ts'
import { type Offer, offerCoordinatorTools, offerOperatorTools, offerPeerTools } from './tools.ts'

const INFO = { name: 'oxfleet', version: packageVersion() }
/** Each server would make its own, which takes milliseconds. */
const jsonSchemaValidator = new AjvJsonSchemaValidator()

/** With neither a lease nor a peer, it is the operator or a user. */
interface Caller {
  lease: LeaseRow | undefined
  peer: TokenRow | undefined
  isReadOnly: boolean | undefined
  origin: string
}

/** Answers one request, with a server that has only the tools of its caller. */
export async function serveMcp(
  api: ApiContext,
  { lease, peer, isReadOnly, origin }: Caller,
  request: Request,
  parsedBody: unknown,
): Promise<Response> {
  const server = new McpServer(INFO, { jsonSchemaValidator })
  const offer: Offer = (name, description, input, run, readOnlyHint = false) => {
    if (isReadOnly && !readOnlyHint) return { disable() {} }
    const inputSchema: z.ZodType = input
    return server.registerTool(
      name,
      { description, inputSchema, annotations: { readOnlyHint } },
      async (given) => {
        try {
          const value = await run(input.parse(given))
          if (typeof value === 'string') return { content: [{ type: 'text', text: value }] }
          return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: { ...value } }
        } catch (error) {
          const { code, message } = toOxfleetError(error, api.log)
          return { isError: true, content: [{ type: 'text', text: `${code}: ${message}` }] }
        }
      },
    )
  }
  const headers = new Headers()
  if (lease) await offerHarnessTools(offer, api, lease, () => headers.set(DELEGATED_HEADER, 'true'))
  else {
    if (peer) offerPeerTools(offer, api, peer, origin)
    else offerOperatorTools(offer, api)
    offerCoordinatorTools(offer, api, peer)
  }

  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
  await server.connect(transport)
  try {
    const response = await transport.handleRequest(request, { parsedBody })
    for (const [name, value] of headers) response.headers.set(name, value)
    return response
  } finally {
    await server.close()
  }
}

async function offerHarnessTools(offer: Offer, api: ApiContext, lease: LeaseRow, onHandover: () => void) {
  const { store, config, env } = api
  const { repository } = await getDispatchRow(store.db, lease.dispatchId)
  const redactor = new Redactor(Object.values(readSecrets(config, repository, env).harness))
  const hidden = <Input>(input: Input): Input => JSON.parse(redactor.stringify(input))
  const child = await getChildRow(store.db, lease.childId)
  const { delegate, ask, already_done, review, plan } = HARNESS_TOOLS
  const tool = offer('delegate', delegate.description, delegate.input, async ({ tasks }) => {
    await noteDelegation(store, lease, hidden(tasks), config)
    onHandover()
    return `Handed over ${count(tasks.length, 'task')}. Their results follow.`
  })
  if (!mayDelegate(config, child)) tool.disable()
  if (child.isReview)
    offer('review', review.description, review.input, async ({ findings }) => {
      await noteAnswer(store, lease, { findings: hidden(findings) })
      return 'Noted. You can end now.'
    })
  if (child.terms.action === 'plan')
    offer('plan', plan.description, plan.input, async (drafted) => {
      await takePlan(api, lease, hidden(drafted))
      return 'The plan is taken. You can end now.'
    })
  offer('ask', ask.description, ask.input, async ({ question }) => {
    await noteQuestion(store, lease, hidden(question))
    onHandover()
    return 'The question has been put. Its answer follows.'
  })
  offer('already_done', already_done.description, already_done.input, async (claim) => {
    await noteAnswer(store, lease, { alreadyDone: hidden(claim) })
    return 'Noted. It counts if no file is changed and validation passes.'
  })
}

/** Notes a call of `delegate` on its lease. The same call again, as after a lost answer, adds nothing. */
function noteDelegation(store: Store, caller: LeaseRow, requests: readonly SubTask[], config: Config) {
  return whileCurrent(store, caller, async (change, lease) => {
    const { tx } = change
    const [calls, digest] = [lease.delegations ?? [], digestOfJson(requests)]
    if (calls.some((call) => call.digest === digest)) return
    const { goalId } = await getDispatchRow(tx, lease.dispatchId)
    const policy = goalId ? (await getGoal(tx, goalId)).policy : OPEN_POLICY
    if (!policy.spawning)
      throw new OxfleetError('paused', "The goal's policy has spawning off. Do this work yourself.")
    if ((await listSiblings(tx, lease.dispatchId)).length >= 2 * MAX_TASKS)
      throw new OxfleetError(
        'too_many_tasks',
        'The dispatch has as many tasks as it may. Do this work yourself.',
      )
    const made = await listAwaitedIds(tx, lease.childId, 'delegated')
    const earlier = await listDelegations(tx, lease)
    if (earlier.some((call) => call.digest === digest && call.tasks.every(({ id }) => made.includes(id)))) {
      const message = 'These very tasks have ended already. Their results are in your brief and your files.'
      throw new OxfleetError('already_delegated', message)
    }
    const siblings = [...made, ...calls.flatMap(({ tasks }) => tasks.map(({ id }) => id))]
    const tasks = planSubTasks(await getTask(tx, lease.childId), requests, siblings, config)
    const [refusal] = tasks.flatMap((task) => checkPolicy(termsOf(task), policy) ?? [])
    if (refusal) throw new OxfleetError(refusal.code, refusal.message)
    await setDelegations(change, lease, [...calls, { digest, tasks }])
  })
}
