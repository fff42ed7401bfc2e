import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { removeFolder } from '../host/sandbox/folders.ts'
import { packagePath } from '../shared/runtime/package-root.ts'
import { apiAt, TOKEN } from './support/api.ts'
import { launch, openTab } from './support/browser.ts'
import { oxfleet } from './support/processes.ts'
import { until } from './support/until.ts'

// With no config and no key, `up` works the sample.
const folder = await mkdtemp(join(tmpdir(), 'oxfleet-'))
const server = oxfleet(['up', '--port', '0'], { cwd: folder, env: { OXFLEET_TOKEN: TOKEN } })
const browser = await launch()
try {
  const [, url] = await server.printed(/is up at (\S+)/)
  const [, id] = await server.printed(/Dispatch (\S+),/)
  const page = await openTab(browser, url, `/chat/d/${id}`, { viewport: { width: 1360, height: 860 } })
  await until(async () => {
    const { completed, running } = (await apiAt(url).receipt(id)).counts
    return completed >= 7 && running > 0
  })
  await page.screenshot({ path: packagePath('docs/console.png') })
} finally {
  await browser.close()
  await server.stop()
  await removeFolder(folder)
}
