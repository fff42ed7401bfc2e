const toActor = ({ author, at }) => ({ createdAt: at, actor: { login: author } })

/** The two operations that Oxfleet has, as in docs.github.com/en/graphql/reference. */
export function answerGraphql({ query, variables }, forge) {
  if (/enqueuePullRequest\(input: \{pullRequestId: \$id, expectedHeadOid: \$head\}\)/.test(query)) {
    forge.enqueued = [...(forge.enqueued ?? []), variables]
    return { status: 200, body: { data: { enqueuePullRequest: { clientMutationId: null } } } }
  }
  if (!query.includes('userContentEdits')) throw new Error('The fake has no such operation')
  const { author, createdAt, edits, labellings } = forge.repositories
    .get(variables.name)
    .stored.at(variables.number)
  const versions = edits.length > 0 ? [{ author, at: createdAt }, ...edits] : []
  const issue = {
    createdAt,
    userContentEdits: { nodes: versions.toReversed().map(toActor) },
    renames: { nodes: [] },
    labellings: { nodes: labellings.map(({ name, at }) => ({ createdAt: at, label: { name } })) },
  }
  return { status: 200, body: { data: { repository: { issue } } } }
}
