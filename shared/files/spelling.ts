/** The same for `dependsOn`, `depends_on` and `Depends On`. */
export const bare = (name: string): string => name.toLowerCase().replace(/[\s_\-:*()]/g, '')

/** What trackers and people call a task's fields. Where a table has two, the earlier one counts. */
const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  id: ['taskid', 'issuekey', 'key', 'number', 'issuenumber', 'issueid', 'no.', '#'],
  title: ['summary', 'name', 'taskname', 'subject'],
  prompt: ['description', 'body', 'instructions', 'details', 'notes', 'task'],
  dependsOn: [
    'dependencies',
    'depends',
    'deps',
    'blockedby',
    'blockedbydependencies',
    'predecessors',
    'inwardissuelinkblocks',
  ],
  writeScopes: ['writescope', 'scopes'],
  validate: ['validation'],
}

export const spellingsOf = (field: string): string[] => [bare(field), ...(OTHER_NAMES[field] ?? [])]

/** Commas within braces belong to a glob. */
export const splitList = (text: string): string[] =>
  (text.match(/(?:\{[^{}\n]*\}|[^,;\n])+/g) ?? []).flatMap((item) => item.trim() || [])
