import { sh } from '../test/support/api.ts'
import { launch, openTab } from '../test/support/browser.ts'
import { startFleet } from '../test/support/project.ts'
import { median, spread, target } from './figures.ts'

const TASKS = 1000
const [OPENINGS, CHANGES] = [5, 20]

/** Runs in the page: the time of the first frame that is painted after `selector` matches. */
const whenShown = (selector) => `new Promise((resolve) => {
  const look = () => document.querySelector(${JSON.stringify(selector)})
    ? requestAnimationFrame(() => setTimeout(() => resolve([performance.now(), Date.now()])))
    : setTimeout(look, 2)
  look()
})`

export async function consolePage() {
  console.log(`console: a live dispatch of ${TASKS} children in Chromium`)
  const [{ api, close }, browser] = await Promise.all([startFleet(), launch()])
  const [openings, changes, frames] = [[], [], []]
  try {
    const tasks = Array.from({ length: TASKS }, (_, n) =>
      sh(`t${n}`, 'sleep 600', { dependsOn: n % 4 === 3 ? [`t${n - 1}`] : [] }),
    )
    const { id } = await api.dispatch({ tasks })
    const children = await api.childrenWhen(
      id,
      (all) => all.filter(({ state }) => state === 'running').length === 4,
    )
    let page
    for (let run = 0; run < OPENINGS; run++) {
      await page?.context().close()
      page = await openTab(browser, api.url, `/chat/d/${id}`)
      const [sinceNavigation] = await page.evaluate(whenShown('[data-state=running]'))
      openings.push(sinceNavigation / 1000)
    }

    await page.evaluate('scrollTo(0, document.documentElement.scrollHeight)')
    for (const child of children.filter((_, n) => n % 4 === 0).slice(-CHANGES)) {
      const shown = page.evaluate(whenShown(`[href$="${child.id}"][data-state=cancelled]`))
      const sentAt = Date.now()
      await api.post(`/chat/children/${child.id}/cancel`)
      await page.evaluate('scrollTo(0, document.documentElement.scrollHeight)')
      changes.push((await shown)[1] - sentAt)
    }

    await page.evaluate('scrollTo(0, 0)')
    frames.push(
      ...(await page.evaluate(`(async () => {
        const times = []
        for (let n = 0; n < 200; n++) times.push(await new Promise(requestAnimationFrame).finally(() => scrollBy(0, 60)))
        return times.slice(1).map((time, n) => time - times[n])
      })()`)),
    )
  } finally {
    await browser.close()
    await close()
  }
  console.log(`  opening, with an empty cache: ${spread(openings)}`)
  console.log(`  from the request that cancels a child to its card: ${spread(changes, 'ms', 0)}`)
  console.log(`  a frame while scrolling: ${spread(frames, 'ms', 0)}`)
  target('it opens in under a second', median(openings) < 1)
  target('every change shows within 250 ms', Math.max(...changes) <= 250)
}
