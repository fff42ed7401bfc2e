import assert from 'node:assert/strict'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { pause } from '../../shared/runtime/timing.ts'
import { steadyPort } from '../support/cluster.ts'
import { gitIn } from '../support/forges/clone.ts'
import { onForge } from '../support/forges/fleet.ts'
import { makeProject } from '../support/project.ts'
import { until } from '../support/until.ts'
import { FILES, makeBare, makeTasks, VALIDATE } from './workload.ts'

/**
 * One `oxfleet run --land` takes tasks that conflict and break each other to main, on a forge or else on a plain
 * repository. Meanwhile a person pushes, and the server is killed. It is judged from a fresh clone.
 */
export async function landUnderFire(forge, count, { pushes = 5, kills = 2 } = {}) {
  const project = await makeProject(forge && onForge(forge))
  const repository = await (forge
    ? forge.makeRepository({ files: FILES })
    : makeBare(project.folder, 'plain'))
  // Gitea looks at every open pull request again after each merge.
  const pullRequests = { maxOpen: 8 }
  await project.configure({
    ...(forge && onForge(forge, { settings: { timeoutSeconds: 10, pollSeconds: 4 } }).config),
    repositories: [{ url: repository.url, pullRequests }],
  })
  const port = await steadyPort()
  try {
    await project.up({}, port)
    const tasks = makeTasks(count)
    await writeFile(
      join(project.folder, 'tasks.json'),
      JSON.stringify({ repository: repository.url, validate: VALIDATE, tasks }),
    )
    const command = project.start(['run', 'tasks.json', '--land'])
    const [, id] = await command.printed(/Dispatch (\S+), from/)
    const landings = async () => (await project.api.get(`/fleet/landings?dispatchId=${id}`)).items

    const mishaps = [...Array(pushes).fill('push'), ...Array(kills).fill('kill')]
    const theirs = []
    for (const n of mishaps.keys()) {
      const due = (0.8 * count * (n + 1)) / mishaps.length
      await until(
        async () =>
          command.hasEnded || (await landings()).filter(({ state }) => state === 'landed').length >= due,
        { timeoutMs: 1_200_000 },
      )
      if (n % 3 === 1 && n / 3 < kills) {
        await project.server.stop('SIGKILL')
        await pause(1000)
        await project.up({}, port)
      } else
        theirs.push(await until(() => repository.push('main', { [`names/person-${n}`]: `person-${n}\n` })))
    }
    const { code, stdout, stderr } = await command.ended
    assert.equal(code, 0, stdout.slice(-4000) + stderr)

    const items = await landings()
    const trees = await judge(project.folder, repository, { tasks, items, theirs })
    return { landed: items.length, repairs: items.reduce((sum, { repairs }) => sum + repairs, 0), trees }
  } finally {
    await project.close()
  }
}

/** Gives how many of main's trees it has validated, which is all that it ever had. */
async function judge(folder, repository, { tasks, items, theirs }) {
  const clone = join(folder, 'fresh')
  await gitIn(folder)('clone', '--quiet', await repository.git('remote', 'get-url', 'origin'), clone)
  const git = gitIn(clone)
  const commits = (await git('rev-list', 'main')).split('\n')
  const named = (await git('log', '--format=%B', 'main')).match(/(?<=^Oxfleet-Child: )\S+/gm)
  assert.deepEqual(named.toSorted(), items.map(({ childId }) => childId).toSorted(), 'each lands once')
  assert.equal(commits.length, 1 + tasks.length + theirs.length)
  for (const commit of [...theirs, ...items.map(({ commit }) => commit)]) assert.ok(commits.includes(commit))

  const listed = (await git('grep', '-h', '^list-', 'main', '--', 'lists')).split('\n')
  const files = (await git('ls-tree', '--name-only', 'main:names')).split('\n')
  assert.deepEqual(
    [...listed, ...files].filter((name) => !/^(first|person-)/.test(name)).toSorted(),
    tasks.map(({ id }) => id).toSorted(),
  )
  for (const commit of commits) {
    await git('checkout', '--quiet', '--detach', commit)
    await execa('sh', ['check.sh'], { cwd: clone })
  }
  return commits.length
}
