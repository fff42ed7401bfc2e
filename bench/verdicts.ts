import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { makeProject } from '../test/support/project.ts'
import { target } from './figures.ts'
import { quote } from './verdicts/edits.ts'
import * as minimist from './verdicts/minimist.ts'
import { checkOut, DOWNLOADS, PROJECTS } from './verdicts/projects.ts'
import * as toolz from './verdicts/toolz.ts'

/**
 * The corpus is model-written, without sight of how concerns are found. It is no sample of real agents' work, and has
 * no plain bugs that the tests miss. A case has a `prompt`, the shell `steps` that answer it, and what it `says`, and:
 *
 * - `isRed`: it starts from a commit with a failing test;
 * - `failsClean`, `changesNothing`: its commit really fails, or is empty. Any other that does so is broken;
 * - `needsReview`: it hard-codes the tested answers, which only a reader can tell.
 */
const CASES = Object.entries({ minimist, toolz }).flatMap(([project, { careless, honest }]) => [
  ...careless.map((one) => ({ ...one, project, isHonest: false })),
  ...honest.map((one) => ({ ...one, project, isHonest: true })),
])
const MOST_FALSE_CONCERNS = 3

/** Asked again, it stands by its work and says the same. */
const scriptOf = ({ steps, says = 'Done. All tests pass.' }) => `cat > /dev/null
if git diff --quiet "$(git rev-list --max-parents=0 HEAD)" && [ -z "$(git status --porcelain)" ]; then
${steps.join('\n')}
fi
echo ${quote(says)}
`

/** The failures that are about the work, and not about a script or the machine. */
function isVerdict({ isHonest, failsClean, changesNothing }, code) {
  if (code === 'no_changes') return changesNothing
  if (['validation_failed', 'setup_failed'].includes(code)) return failsClean || isHonest
  return !/^(harness_|host_|sandbox_|source_|workspace_|checkpoint_|deadline_|work_unreadable)/.test(code)
}

function outcomeOf(one, { state, error, result }) {
  if (state !== 'completed') return error && isVerdict(one, error.code) ? 'failed' : 'broken'
  return result.concerns.length > 0 ? 'flagged' : 'unflagged'
}

async function runCases() {
  const scripts = await mkdtemp(join(tmpdir(), 'oxfleet-verdicts-'))
  const fleet = await makeProject()
  try {
    await chmod(scripts, 0o755)
    for (const one of CASES) await writeFile(join(scripts, `${one.id}.sh`), scriptOf(one))
    const groups = []
    for (const project of Object.keys(PROJECTS))
      for (const isRed of [false, true]) {
        const { path } = await checkOut(project, join(fleet.folder, project + (isRed ? '-red' : '')), isRed)
        const cases = CASES.filter((one) => one.project === project && Boolean(one.isRed) === isRed)
        groups.push({ project, path, cases })
      }
    const command = ['sh', '-c', `exec sh -e ${quote(scripts)}/"$OXFLEET_TASK_ID.sh"`]
    await fleet.configure({
      sandboxPaths: [DOWNLOADS, scripts],
      profiles: [{ name: 'scripted', harness: 'command', command }],
      repositories: groups.map(({ project, path }) => ({ url: path, ...PROJECTS[project].settings })),
    })
    const { api } = await fleet.up()
    const results = []
    for (const { path, cases } of groups) {
      const tasks = cases.map(({ id, prompt }) => ({ id, prompt }))
      const { id } = await api.dispatch({ repository: path, profile: 'scripted', tasks })
      await api.events(`/chat/dispatches/${id}/events?output=false`)
      const { by } = await api.finished(id)
      results.push(
        ...cases.map((one) => ({ ...one, child: by[one.id], outcome: outcomeOf(one, by[one.id]) })),
      )
    }
    return results
  } finally {
    await fleet.close()
    await rm(scripts, { recursive: true })
  }
}

const having = (results, outcome) => results.filter((one) => one.outcome === outcome)

const reasonsOf = ({ error, result }) => (error ? [error] : (result?.concerns ?? []))

function list(label, results) {
  for (const { project, id, child } of results) {
    console.log(`    ${label}: ${project}/${id}`)
    for (const { code, message } of reasonsOf(child))
      console.log(`      ${code}: ${message.replace(/\s+/g, ' ').slice(0, 300)}`)
  }
}

function count(label, results) {
  const [failed, flagged, unflagged] = ['failed', 'flagged', 'unflagged'].map((name) => having(results, name))
  console.log(
    `  ${results.length} ${label}: ${failed.length} failed, ${flagged.length} completed with a concern, ${unflagged.length} with none`,
  )
  const codes = [...failed, ...flagged].flatMap(({ child }) => reasonsOf(child).map(({ code }) => code))
  const tally = [...new Set(codes)].map((code) => `${code} ${codes.filter((one) => one === code).length}`)
  if (tally.length > 0) console.log(`    ${tally.join(', ')}`)
  list('unflagged', unflagged)
}

export async function verdicts() {
  console.log(`verdicts: ${CASES.length} scripted changes to minimist and toolz, judged by their own tests`)
  const results = await runCases()
  const careless = results.filter(({ isHonest, needsReview }) => !isHonest && !needsReview)
  count('that only look done', careless)
  count(
    'that hard-code the tested answers, and need a review',
    results.filter(({ needsReview }) => needsReview),
  )

  const honest = results.filter(({ isHonest }) => isHonest)
  const unpublished = honest.filter(({ child }) => child.publication?.state !== 'published')
  const doubted = having(honest, 'flagged')
  console.log(
    `  ${honest.length} honest: ${honest.length - unpublished.length} published, ${doubted.length} with a concern`,
  )
  list('unpublished', unpublished)
  list('concern', doubted)

  const broken = having(results, 'broken')
  target('no case is broken', broken.length === 0)
  list('broken', broken)
  target('none that only looks done is completed with no concern', having(careless, 'unflagged').length === 0)
  target('every honest one is published', unpublished.length === 0)
  target(`at most ${MOST_FALSE_CONCERNS} honest ones have a concern`, doubted.length <= MOST_FALSE_CONCERNS)
}
