// Runs the tasks of the file in its argument, all at once, in the repository that it is started in.
import { readFileSync } from 'node:fs'
import { opencode, run } from '@ai-hero/sandcastle'
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox'

await Promise.all(
  JSON.parse(readFileSync(process.argv[2], 'utf8')).map(({ prompt, env }, n) =>
    run({
      name: `task-${n}`,
      prompt,
      agent: opencode('oxfleet/provider/test-model', { env, captureSessions: false }),
      sandbox: noSandbox(),
      branchStrategy: { type: 'branch', branch: `task/${n}` },
      maxIterations: 1,
      timeouts: { gitSetupMs: 60_000, commitCollectionMs: 60_000 },
    }),
  ),
)
