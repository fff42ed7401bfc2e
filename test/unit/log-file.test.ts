import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { openLogFile } from '../../cli/fleet/log-file.ts'
import { withTeardown } from '../../cli/fleet/teardown.ts'
import { until } from '../support/until.ts'

it('moves a large log aside, in place of the one before, and goes on in a new file', () =>
  withTeardown(async (defer) => {
    const folder = mkdtempSync(join(tmpdir(), 'oxfleet-log-'))
    defer(() => rmSync(folder, { recursive: true }))
    const path = join(folder, 'oxfleet.log')
    writeFileSync(`${path}.1`, 'Older')
    writeFileSync(path, '')
    truncateSync(path, 20 * 2 ** 20)

    const log = openLogFile(defer, path)
    await until(() => statSync(`${path}.1`).size === 20 * 2 ** 20 && existsSync(path))
    log.write('Newer')
    expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual(['Newer', 0o600])
  }))
