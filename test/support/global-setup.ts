import { findProgram } from '../../cli/services/programs.ts'
import { chromiumPath } from './browser.ts'
import { findSandboxProblem } from './sandbox.ts'

export default async function setup() {
  for (const name of ['postgres', 'redis', 'ripgrep']) {
    await findProgram(name, { env: process.env, notify: console.log })
  }
  if (!chromiumPath && process.env.CI) {
    throw new Error("CI must run the console's tests, but Chromium is missing.")
  }
  if (!chromiumPath) {
    console.warn("The console's tests are skipped: there is no Chromium on PATH or in CHROMIUM.")
  }
  const problem = await findSandboxProblem()
  if (problem && process.env.CI) throw new Error(`CI must run the sandbox's tests, but ${problem}`)
  if (problem) {
    console.warn(`The sandbox's tests are skipped, and the others run with "sandbox: none": ${problem}`)
  }
}
