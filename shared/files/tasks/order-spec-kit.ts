const HEAD = /^[*[]*(T-?\d{2,}(?:[a-z]|\.\d+)?)\b[*\]]*[:.]?\s*((?:\**\[(?:P|US\d+)\]\**\s*)*)/
const IDS = String.raw`\(?T-?\d+(?:[a-z]|\.\d+)?(?:(?:\s*[-–,&]\s*|,? and )T-?\d+(?:[a-z]|\.\d+)?)*\)?`
const NEEDS = new RegExp(`(?:depends on|after|requires|blocked by):? (${IDS})`, 'gi')
const SAYS = new RegExp(`(${IDS}) (blocks?|before|depends? on)[a-z ]* (${IDS})`, 'gi')

interface Item {
  prompt: string
  heading: string
}

/** Some write each task as a heading. This makes those items, with what stands below them, line for line. */
export function withItemsForHeadings(text: string): string {
  const lines = text.split('\n')
  if (lines.some((line) => HEAD.test(/^[-*] \[.\] (.*)/.exec(line)?.[1] ?? ''))) return text
  let isWithin = false
  const toItem = (line: string) => {
    const [, tick, words] = /^#{2,6} (?:\[(.)\] )?(.*)/.exec(line) ?? []
    if (words === undefined) return isWithin ? `  ${line}` : line
    isWithin = HEAD.test(words)
    return isWithin ? `- [${words.includes('✅') ? 'x' : (tick ?? ' ')}] ${words}` : line
  }
  return lines.map(toItem).join('\n')
}

export const isSpecKitTask = ({ prompt }: Pick<Item, 'prompt'>): boolean => HEAD.test(prompt)

/**
 * Gives spec-kit's open items their ids and their order. They run one after another, but for a run of those marked [P] under one
 * heading, which run together unless an item, or the `prose`, says that one needs another.
 */
export function orderSpecKit<One extends Item>(items: readonly One[], prose: string) {
  const tasks = items.map((item, n) => {
    const [head = '', id = `task-${n + 1}`, marks = ''] = HEAD.exec(item.prompt) ?? []
    return { ...item, id, prompt: item.prompt.slice(head.length), isParallel: marks.includes('[P]') }
  })
  const ids = tasks.map(({ id }) => id)
  const expand = (list = '') =>
    [...list.matchAll(/(T-?\d+(?:[a-z]|\.\d+)?)(?:\s*[-–]\s*(T-?\d+(?:[a-z]|\.\d+)?))?/g)].flatMap(
      ([, from = '', to = from]) => ids.filter((id) => id >= from && id <= to),
    )
  const stated = [...prose.matchAll(SAYS)].map(([, left, verb = '', right]) =>
    /^depend/i.test(verb)
      ? { first: expand(right), later: expand(left) }
      : { first: expand(left), later: expand(right) },
  )

  const runs: (typeof tasks)[] = []
  for (const task of tasks) {
    const [run, last] = [runs.at(-1), runs.at(-1)?.at(-1)]
    if (run && task.isParallel && last?.isParallel && last.heading === task.heading) run.push(task)
    else runs.push([task])
  }
  return runs.flatMap((run, n) =>
    run.map((task) => {
      const named = [
        ...[...task.prompt.matchAll(NEEDS)].flatMap(([, list]) => expand(list)),
        ...stated.flatMap(({ first, later }) => (later.includes(task.id) ? first : [])),
      ]
      const beside = run.filter(({ id }) => id !== task.id && named.includes(id))
      return { ...task, dependsOn: [...(runs[n - 1] ?? []), ...beside].map(({ id }) => id) }
    }),
  )
}
