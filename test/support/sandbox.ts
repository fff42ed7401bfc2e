import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { prepareHost } from '../../cli/fleet/prepare-host.ts'
import { withTeardown } from '../../cli/fleet/teardown.ts'
import { removeFolder } from '../../host/sandbox/folders.ts'

/** Why this machine has no sandbox, or null. */
export const findSandboxProblem = () =>
  withTeardown(async (defer) => {
    const dataDir = await mkdtemp(join(tmpdir(), 'oxfleet-probe-'))
    defer(() => removeFolder(dataDir))
    const settings = { dataDir, env: process.env, config: { sandboxPaths: [] }, privatePaths: [] }
    return (await prepareHost(defer, settings, 'probe')).sandboxes.problem
  })
