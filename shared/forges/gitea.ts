import { z } from 'zod'
import { hasCode, OxfleetError } from '../errors/errors.ts'
import type { NewIssue } from './forge.ts'
import {
  type Forge,
  hasLabel,
  type Issue,
  type MergeAnswer,
  type MergeOrder,
  type NewPullRequest,
  type Prerequisite,
  type PullRequest,
} from './forge.ts'
import { unlessMissing } from './forge-error.ts'
import {
  account,
  type Check,
  pullFields,
  RestForge,
  type Review,
  toMergeAnswer,
  toPullRequest,
  withQuery,
  words,
} from './rest-forge.ts'

const PAGE = { limit: 50 }
const CLOCK_SKEW_MS = 86_400_000

const label = z.object({ id: z.int(), name: z.string() })

/** Gitea, and Forgejo. */
export class Gitea extends RestForge implements Forge {
  #writers: Promise<(string | undefined)[]> | undefined

  protected override readonly issueFilter = { type: 'issues' }

  protected list<Item>(url: string, item: z.ZodType<Item>): AsyncIterable<Item> {
    return this.follow(
      withQuery(url, PAGE),
      z
        .array(item)
        .nullable()
        .transform((items) => items ?? []),
    )
  }

  /** For lists that are paged, but send no `Link`. */
  async #count<Item extends { id: number }>(url: string, item: z.ZodType<Item>): Promise<Item[]> {
    const all = new Map<number, Item>()
    for (let page = 1, before = -1; all.size > before; page++) {
      before = all.size
      const items = (await this.get(withQuery(url, { ...PAGE, page }), z.array(item).nullable())) ?? []
      for (const found of items) all.set(found.id, found)
      // A server may cap pages below what was asked for, but not so far below.
      if (items.length < 10) break
    }
    return [...all.values()]
  }

  /** Only administrators may ask for another account's permission. Those who can be assigned are those who can write. */
  async canWrite(login: string): Promise<boolean> {
    this.#writers ??= this.get(`${this.root}/assignees`, z.array(account.transform((user) => user?.login)))
    return (await this.#writers).includes(login)
  }

  async #readLabels() {
    const { forge, owner } = this.location
    // An organisation's labels serve all its repositories. A token may lack the scope to read them.
    const shared = this.#count(`${forge.apiUrl}/orgs/${owner}/labels`, label).catch((error) =>
      hasCode(error, 'forge_token_refused') ? undefined : unlessMissing(error),
    )
    return (await Promise.all([this.#count(`${this.root}/labels`, label), shared])).flatMap(
      (found) => found ?? [],
    )
  }

  override async listLabels(): Promise<string[]> {
    return (await this.#readLabels()).map(({ name }) => name)
  }

  /** Gitea drops a label that it does not know without a word. */
  override async addLabel(issue: number, name: string): Promise<void> {
    const url = `${this.root}/issues/${issue}/labels`
    const carried = await this.send('POST', url, { labels: [name] }, z.array(label))
    if (carried.some((label) => label.name === name)) return
    // It also lets two labels have one name.
    const { id } = await this.transport.inTurn(
      async () =>
        (await this.#readLabels()).find((label) => hasLabel([label.name], name)) ??
        this.send('POST', `${this.root}/labels`, { name, color: '#6e7781' }, label),
    )
    await this.send('POST', url, { labels: [id] }, z.unknown())
  }

  override async removeLabel(issue: number, name: string): Promise<void> {
    const url = `${this.root}/issues/${issue}/labels`
    for (const carried of (await this.get(url, z.array(label)).catch(unlessMissing)) ?? []) {
      if (hasLabel([carried.name], name))
        await this.send('DELETE', `${url}/${carried.id}`, undefined, z.unknown())
    }
  }

  override async createIssue({ title, body, labels }: NewIssue): Promise<Issue> {
    const known = await this.#readLabels()
    const ids = labels.map((name) => {
      const found = known.find((label) => hasLabel([label.name], name))
      if (!found) throw new OxfleetError('forge_refused', `The repository has no label "${name}".`)
      return found.id
    })
    return this.send('POST', `${this.root}/issues`, { title, body, labels: ids }, this.issue)
  }

  /** The answer is 404 where the repository has dependencies turned off. */
  async listPrerequisites(issue: Issue): Promise<Prerequisite[]> {
    const repository = z.object({ full_name: words }).nullish()
    const prerequisite = z.object({ id: z.int(), number: z.int(), html_url: words, state: words, repository })
    const found = await this.#count(`${this.root}/issues/${issue.number}/dependencies`, prerequisite).catch(
      unlessMissing,
    )
    const here = `${this.location.owner}/${this.location.name}`.toLowerCase()
    return (found ?? []).map(({ number, html_url, state, repository }) => ({
      number: repository?.full_name.toLowerCase() === here ? number : null,
      url: html_url,
      isOpen: state === 'open',
    }))
  }

  /** Gitea cannot filter by branch. */
  async findPullRequest(branch: string, since: Date): Promise<PullRequest | undefined> {
    for await (const pull of this.list(withQuery(`${this.root}/pulls`, { state: 'all' }), pullFields)) {
      if (pull.head.ref === branch || pull.head.label === branch) return toPullRequest(pull)
      if (Date.parse(pull.created_at) < since.getTime() - CLOCK_SKEW_MS) break
    }
    return undefined
  }

  async openPullRequest({ title, body, branch, base, isDraft }: NewPullRequest): Promise<PullRequest> {
    const request = { title: isDraft ? `WIP: ${title}` : title, body, head: branch, base }
    return toPullRequest(await this.send('POST', `${this.root}/pulls`, request, pullFields))
  }

  merge(number: number, { head, method, title, message }: MergeOrder): Promise<MergeAnswer> {
    const order = { Do: method, head_commit_id: head, MergeTitleField: title, MergeMessageField: message }
    return this.send('POST', `${this.root}/pulls/${number}/merge`, order, z.unknown()).then(
      () => 'merged',
      toMergeAnswer,
    )
  }

  protected listChecks(commit: string): Promise<Check[]> {
    return this.listStatuses(withQuery(`${this.root}/commits/${commit}/status`, PAGE), 'status')
  }

  protected listReviews(number: number): Promise<Review[]> {
    const review = z
      .object({ id: z.int(), user: account, state: z.string(), dismissed: z.boolean(), body: words })
      .transform(({ id, user, state, dismissed, body }): Review => {
        const verdict =
          state === 'APPROVED' ? 'approved' : state === 'REQUEST_CHANGES' ? 'changes' : 'comment'
        return {
          id,
          author: user?.login,
          verdict: dismissed && verdict !== 'comment' ? 'none' : verdict,
          body,
        }
      })
    return this.#count(`${this.root}/pulls/${number}/reviews`, review)
  }

  protected async isBlocked({ base }: PullRequest, approvals: number): Promise<boolean> {
    const branch = await this.get(
      `${this.root}/branches/${encodeURIComponent(base)}`,
      z.object({ required_approvals: z.int() }),
    )
    return approvals < branch.required_approvals
  }
}
