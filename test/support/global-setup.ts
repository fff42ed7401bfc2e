import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startPostgres } from '../../cli/services/postgres.ts'
import { findProgram } from '../../cli/services/programs.ts'
import { removeFolder } from '../../host/sandbox/folders.ts'
import { chromiumPath } from './browser.ts'
import { composePath } from './compose.ts'
import { giteaPath } from './forges/gitea.ts'
import { hasPrograms } from './harnesses.ts'
import { llamaPath } from './llama.ts'
import { actionlintPath, missingForKubernetes, pgbouncerPath } from './other-programs.ts'
import { findSandboxProblem } from './sandbox.ts'

export default async function setup() {
  for (const name of ['postgres', 'redis', 'ripgrep']) {
    await findProgram(name, { env: process.env, notify: console.log })
  }
  for (const [path, suite, program] of [
    [chromiumPath, "the console's tests", 'chromium'],
    [giteaPath, 'the tests against Gitea', 'gitea'],
    [composePath, "the containers' tests", 'docker-compose'],
    [pgbouncerPath, 'the test of a pooler', 'pgbouncer'],
    [actionlintPath, 'the check of the Actions recipe', 'actionlint'],
    [llamaPath, 'the tests against a real model server', 'llama-server'],
  ]) {
    const problem = `there is no ${program} on PATH or in ${program.toUpperCase().replace('-', '_')}`
    if (!path && process.env.CI) throw new Error(`CI must run ${suite}, but ${problem}.`)
    if (!path) console.warn(`Skipping ${suite}: ${problem}.`)
  }
  if (missingForKubernetes) {
    const problem = `there is no ${missingForKubernetes} on PATH.`
    if (process.env.CI) throw new Error(`CI must run the tests against Kubernetes, but ${problem}`)
    console.warn(`Skipping the tests against Kubernetes: ${problem}`)
  }
  if (!hasPrograms) {
    const problem = 'they are not installed. Run: npm ci --prefix test/harnesses/programs'
    if (process.env.CI) throw new Error(`CI must run the tests of Codex and Claude Code, but ${problem}`)
    console.warn(`Skipping the tests of Codex and Claude Code: ${problem}`)
  }
  const problem = await findSandboxProblem()
  process.env.TEST_HAS_SANDBOX = String(problem === null)
  if (problem && process.env.CI) throw new Error(`CI must run the sandbox's tests, but ${problem}`)
  if (problem) {
    console.warn(`The sandbox's tests are skipped, and the others run with "sandbox: none": ${problem}`)
  }

  // An empty cluster is quicker to copy than to make.
  const dataDir = await mkdtemp(join(tmpdir(), 'oxfleet-seed-'))
  await (await startPostgres({ dataDir, env: process.env, notify() {} })).stop()
  process.env.TEST_EMPTY_CLUSTER = join(dataDir, 'postgres')
  return () => removeFolder(dataDir)
}
