import { z } from 'zod'
import { OxfleetError } from '../../errors/errors.ts'
import { unlessForbidden, unlessMissing } from '../contract/forge-error.ts'
import {
  type DatedComment,
  hasLabel,
  type Issue,
  type IssueTracker,
  type NewIssue,
  type Prerequisite,
} from '../contract/issues.ts'
import { moment, withQuery, words } from '../rest/api.ts'
import { listedComment, RestIssues } from '../rest/issues.ts'
import type { GiteaApi } from './api.ts'

const label = z.object({ id: z.int(), name: z.string() })
/** The `body` of a label's event is "1" when it was added. */
const event = z.object({ id: z.int(), body: words, created_at: moment, label: label.nullish() })

export class GiteaIssues extends RestIssues<GiteaApi> implements IssueTracker {
  protected override readonly issueFilter = { type: 'issues' }

  override async listLabels(): Promise<string[]> {
    return (await this.#readLabels()).map(({ name }) => name)
  }

  /** Gitea drops a label that it does not know without a word. */
  override async addLabel(issue: number, name: string): Promise<void> {
    const url = `${this.root}/issues/${issue}/labels`
    const carried = await this.api.send({ method: 'POST', url, body: { labels: [name] } }, z.array(label))
    if (carried.some((label) => label.name === name)) return
    // It also lets two labels have one name.
    const { id } = await this.api.opening.transport.inTurn(
      async () =>
        (await this.#readLabels()).find((label) => hasLabel([label.name], name)) ??
        this.api.send(
          { method: 'POST', url: `${this.root}/labels`, body: { name, color: '#6e7781' } },
          label,
        ),
    )
    await this.api.write('POST', url, { labels: [id] })
  }

  override async removeLabel(issue: number, name: string): Promise<void> {
    const url = `${this.root}/issues/${issue}/labels`
    for (const carried of (await this.api.get(url, z.array(label)).catch(unlessMissing)) ?? []) {
      if (hasLabel([carried.name], name)) await this.api.write('DELETE', `${url}/${carried.id}`)
    }
  }

  override async create({ title, body, labels }: NewIssue): Promise<Issue> {
    const known = await this.#readLabels()
    const ids = labels.map((name) => {
      const found = known.find((label) => hasLabel([label.name], name))
      if (!found) throw new OxfleetError('forge_refused', `The repository has no label "${name}".`)
      return found.id
    })
    return this.api.send(
      { method: 'POST', url: `${this.root}/issues`, body: { title, body, labels: ids } },
      this.issue,
    )
  }

  /** The answer is 404 where the repository has dependencies turned off. */
  async listPrerequisites(issue: Issue): Promise<Prerequisite[]> {
    const repository = z.object({ full_name: words }).nullish()
    const prerequisite = z.object({ id: z.int(), number: z.int(), html_url: words, state: words, repository })
    const url = `${this.root}/issues/${issue.number}/dependencies`
    const found = await this.api.count(url, prerequisite).catch(unlessMissing)
    const { owner, name } = this.api.opening.location
    return (found ?? []).map(({ number, html_url, state, repository }) => ({
      number: repository?.full_name.toLowerCase() === `${owner}/${name}`.toLowerCase() ? number : null,
      url: html_url,
      isOpen: state === 'open',
    }))
  }

  /** Its API keeps no edits, so any change after the label may have been one. To take one of our labels off vouches for it too. */
  async mayHaveChanged({ number }: Issue, labels: readonly string[]): Promise<boolean> {
    const url = `${this.root}/issues/${number}`
    const vouchings = (await this.api.count(`${url}/timeline`, event)).filter(
      ({ label, body }) =>
        label && (body ? hasLabel(labels, label.name) : /^oxfleet:(?!claimed)/.test(label.name)),
    )
    const { updated_at: updatedAt } = await this.api.get(url, z.object({ updated_at: moment }))
    // Both times are in whole seconds, and are taken one after the other.
    return !vouchings.some(({ created_at: at }) => +at + 1000 >= +updatedAt)
  }

  listCommentsSince(since: Date): Promise<DatedComment[]> {
    return this.api.count(
      withQuery(`${this.root}/issues/comments`, { since: since.toISOString() }),
      listedComment,
    )
  }

  async #readLabels() {
    const { forge, owner } = this.api.opening.location
    // An organisation's labels serve all its repositories. A token may lack the scope to read them.
    const shared = this.api
      .count(`${forge.apiUrl}/orgs/${owner}/labels`, label)
      .catch(unlessForbidden)
      .catch(unlessMissing)
    return (await Promise.all([this.api.count(`${this.root}/labels`, label), shared])).flatMap(
      (found) => found ?? [],
    )
  }
}
