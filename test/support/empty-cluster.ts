import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'

/** Gives a new data folder a copy of the suite's empty Postgres cluster. A test of `run` or `demo` starts with none. */
export function seedCluster(dataDir) {
  const { TEST_EMPTY_CLUSTER: seed } = process.env
  if (!seed || existsSync(join(dataDir, 'postgres'))) return
  mkdirSync(dataDir, { recursive: true, mode: 0o700 })
  execFileSync('cp', ['-a', seed, dataDir])
}
