import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
import { TOKEN } from './api.ts'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')

export const chromiumPath = [
  process.env.CHROMIUM,
  ...(process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name))),
].find((path) => path && existsSync(path))

export const launch = () =>
  chromium.launch({
    executablePath: chromiumPath,
    // Whatever Chromium or a page would look up, other than the test's own server, does not resolve.
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  })

/** A signed-in tab. `page.faults` gathers its uncaught errors, broken policies and requests to other hosts. */
export async function openTab(browser, url, path = '/chat', options = {}) {
  const page = await (
    await browser.newContext({ viewport: { width: 1280, height: 800 }, timezoneId: 'UTC', ...options })
  ).newPage()
  page.setDefaultTimeout(60_000)
  page.faults = []
  page.on('pageerror', (error) => page.faults.push(error.message))
  page.on('console', (line) => /Content Security Policy/i.test(line.text()) && page.faults.push(line.text()))
  page.on('request', (request) => request.url().startsWith(url) || page.faults.push(request.url()))
  await page.goto(`${url}${path}?token=${TOKEN}`)
  await page.locator('.shell').waitFor()
  return page
}

/** What axe finds serious or critical on the page as it is now. */
export async function findViolations(page) {
  await page.evaluate(AXE)
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })')
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(
      ({ id, nodes }) =>
        `${id}: ${nodes.map(({ html, failureSummary }) => `${html} ${failureSummary}`).join('\n')}`,
    )
}
