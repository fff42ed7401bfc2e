import { z } from 'zod'
import { collect } from '../../runtime/turns.ts'
import { tail } from '../../text/text.ts'
import { Throttled, unlessForbidden } from '../contract/forge-error.ts'
import { withQuery, words } from '../rest/api.ts'
import { type Check, listStatuses } from '../rest/pulls.ts'
import { type GitHubApi, PAGE } from './api.ts'

const LOG_LENGTH = 8000
const ANNOTATIONS = 30
const ACTIONS = 'github-actions'

/** A run that was cancelled, has gone stale or needs an action has not passed, and says nothing of the work. */
const CONCLUSIONS: Record<string, Check['state']> = {
  ...{ success: 'passed', neutral: 'passed', skipped: 'passed' },
  ...{ failure: 'failed', timed_out: 'failed' },
}

const job = z.object({ id: z.int(), name: words, conclusion: words, html_url: words })
const checkRun = job.extend({
  details_url: words,
  app: z.object({ slug: words }).nullish(),
  check_suite: z.object({ id: z.int() }).nullish(),
  output: z.object({ title: words, summary: words, text: words, annotations_count: z.int() }),
})
type CheckRun = z.infer<typeof checkRun>
const workflowRun = job.extend({ workflow_id: z.int(), event: words, check_suite_id: z.int().optional() })

const toCheck = ({ name, conclusion }: z.infer<typeof job>, readEvidence: Check['readEvidence']): Check => ({
  name,
  state: CONCLUSIONS[conclusion] ?? 'pending',
  cause: `check ${name}`,
  title: `The check "${name}" ${conclusion === 'failure' ? 'failed' : 'timed out'}`,
  readEvidence,
})

function keepNewest<Item extends { id: number }>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.toSorted((a, b) => a.id - b.id).map((item) => [keyOf(item), item])).values()]
}

/** A commit's checks, from whichever of GitHub's three lists the token may read. */
export class GitHubChecks {
  readonly #api: GitHubApi

  constructor(api: GitHubApi) {
    this.#api = api
  }

  /** Whether the last look found that the token cannot see every check. A fine-grained one never can. */
  get isPartial(): boolean {
    return (['check runs', 'statuses'] as const).some((what) =>
      this.#api.opening.transport.findings.has(this.#lackOf(what)),
    )
  }

  async list(commit: string): Promise<Check[] | undefined> {
    const runs = (await this.#listCheckRuns(commit)) ?? (await this.#listJobs(commit))
    const url = withQuery(`${this.#api.root}/commits/${commit}/status`, PAGE)
    const statuses = await this.#ifAllowed('statuses', () => listStatuses(this.#api, url, 'state'))
    return runs || statuses?.length ? [...(runs ?? []), ...(statuses ?? [])] : undefined
  }

  /** "Latest" holds only within a suite, so a run that a newer one of its workflow has superseded stays listed. */
  async #listCheckRuns(commit: string): Promise<Check[] | undefined> {
    const page = z.object({ check_runs: z.array(checkRun) }).transform(({ check_runs }) => check_runs)
    const url = withQuery(`${this.#api.root}/commits/${commit}/check-runs`, PAGE)
    const all = await this.#ifAllowed('check runs', () => collect(this.#api.follow(url, page)))
    if (!all) return undefined
    const suiteOf = ({ app, check_suite }: CheckRun) => (app?.slug === ACTIONS ? check_suite?.id : undefined)
    const suites = new Set(all.flatMap((run) => suiteOf(run) ?? []))
    const current =
      suites.size > 1 && (await this.#listWorkflowRuns(commit))?.map((run) => run.check_suite_id)
    const live = current ? all.filter((run) => !suiteOf(run) || current.includes(suiteOf(run))) : all
    return keepNewest(live, (run) => `${run.app?.slug} ${current && suiteOf(run)} ${run.name}`).map((run) =>
      toCheck(run, () => this.#describe(run)),
    )
  }

  async #listJobs(commit: string): Promise<Check[] | undefined> {
    const runs = await this.#listWorkflowRuns(commit)
    const page = z.object({ jobs: z.array(job) }).transform(({ jobs }) => jobs)
    const checks: Check[] = []
    for (const run of runs ?? []) {
      const url = withQuery(`${this.#api.root}/actions/runs/${run.id}/jobs`, PAGE)
      const jobs = CONCLUSIONS[run.conclusion] === 'failed' ? await collect(this.#api.follow(url, page)) : []
      checks.push(
        ...jobs.map((one) => toCheck(one, async () => `${await this.#readLog(one.id)}\n${one.html_url}`)),
      )
      if (jobs.length === 0) checks.push(toCheck(run, async () => run.html_url))
    }
    return runs && checks
  }

  /** The newest of each workflow, for each event. */
  async #listWorkflowRuns(commit: string) {
    const page = z
      .object({ workflow_runs: z.array(workflowRun) })
      .transform(({ workflow_runs }) => workflow_runs)
    const url = withQuery(`${this.#api.root}/actions/runs`, { head_sha: commit, ...PAGE })
    const runs = await this.#ifAllowed('Actions', () => collect(this.#api.follow(url, page)))
    return runs && keepNewest(runs, ({ workflow_id, event }) => `${workflow_id} ${event}`)
  }

  /** Unlike a 304, each refusal counts against the rate limit, so it is remembered. */
  async #ifAllowed<T>(
    what: 'check runs' | 'statuses' | 'Actions',
    read: () => Promise<T>,
  ): Promise<T | undefined> {
    const { findings } = this.#api.opening.transport
    if (findings.has(this.#lackOf(what))) return undefined
    const found = await read().catch(unlessForbidden)
    if (found) return found
    // A token that is refused altogether fails here.
    await this.#api.describe()
    findings.set(this.#lackOf(what), true)
    return undefined
  }

  #lackOf(what: string): string {
    return `${this.#api.opening.location.key} hides its ${what}`
  }

  async #describe({ id, output, details_url, app }: CheckRun): Promise<string> {
    const annotation = z.object({ path: words, start_line: z.int(), message: words })
    const url = `${this.#api.root}/check-runs/${id}/annotations`
    const annotations =
      output.annotations_count > 0 ? await collect(this.#api.list(url, annotation), ANNOTATIONS) : []
    return [
      output.title,
      output.summary,
      output.text,
      ...annotations.map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`),
      app?.slug === ACTIONS && (await this.#readLog(id)),
      details_url,
    ]
      .filter(Boolean)
      .join('\n')
  }

  /** An Actions job says what failed only in its log, which may have expired or need a permission of its own. */
  async #readLog(jobId: number): Promise<string> {
    const log = await this.#api
      .get(`${this.#api.root}/actions/jobs/${jobId}/logs`, words)
      .catch((error) => (error instanceof Throttled ? Promise.reject(error) : ''))
    const end = log.indexOf('\n', log.lastIndexOf('##[error]'))
    const untilFailure = log.includes('##[error]') && end > 0 ? log.slice(0, end) : log
    return tail(tail(untilFailure, 4 * LOG_LENGTH).replace(/^\S+Z /gm, ''), LOG_LENGTH)
  }
}
