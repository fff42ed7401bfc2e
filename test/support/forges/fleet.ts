import { makeProject } from '../project.ts'

/** A harness that runs its brief's `RUN:` lines, wherever in the brief they are. */
export const RUNNER = {
  name: 'runner',
  harness: 'command',
  command: ['sh', '-c', 'cat > "$TMPDIR/brief"; sed -n "s/^RUN: //p" "$TMPDIR/brief" | sh -e'],
}

export const script = (...lines) => lines.map((line) => `RUN: ${line}`).join('\n')

export const onForge = (forge, { settings, ...config } = {}) => ({
  env: forge.env,
  config: {
    forges: [{ ...forge.config, ...settings }],
    budgets: { chatConcurrency: 4, chatConcurrencyMax: 15 },
    ...config,
    profiles: [RUNNER, ...(config.profiles ?? [])],
  },
})

export const startForgeFleet = async (forge, config) => (await makeProject(onForge(forge, config))).up()

export const backlogOf = (repository, more = {}) => ({
  repository: repository.url,
  backlog: {},
  profile: 'runner',
  ...more,
})

/** Adds `count` issues, each of which makes a file of its own. */
export async function addIssues(repository, count) {
  const numbers = []
  for (let n = 1; n <= count; n++)
    numbers.push(await repository.addIssue({ title: `Add file ${n}`, body: script(`echo ${n} > file-${n}`) }))
  return numbers
}

/** What Oxfleet has said on an issue, in a word each. */
export async function story(repository, number) {
  const kinds = {
    claimed: /^Oxfleet has claimed/,
    closeout: /^Oxfleet's work/,
    released: /^Oxfleet has released/,
    followed: /^Oxfleet has followed/,
    notice: /^Oxfleet leaves/,
    answered: /^Oxfleet has looked/,
    asked: /^Oxfleet has a question/,
  }
  return (await repository.comments(number)).flatMap((body) =>
    Object.keys(kinds).filter((kind) => kinds[kind].test(body)),
  )
}
