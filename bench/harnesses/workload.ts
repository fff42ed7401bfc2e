import { pause } from '../../shared/runtime/timing.ts'
import { gate } from '../../test/support/until.ts'

const TURNS = 4

export const promptsFor = (count) => Array.from({ length: count }, (_, n) => `Task ${n}`)

/** Write a file, run a command, commit, and finish, at 1 s a turn. `clone` is where the clone lies for the harness. */
const scriptIn =
  (clone) =>
  async ({ prompt, turn }) => {
    await pause(1000)
    const calls = [
      ['write', { filePath: `${clone}/result`, content: /Task \d+/.exec(prompt)[0] }],
      ['bash', { command: 'cat result', workdir: clone }],
      ['bash', { command: 'git add result && git commit -qm Work', workdir: clone }],
    ]
    return turn < TURNS ? { calls: [calls[turn - 1]] } : { text: 'All done. <promise>COMPLETE</promise>' }
  }

export const SHORT = { turns: TURNS, scriptIn }

/** The same, but the model answers none until all have asked. Otherwise the first would end before the last has started. */
export const together = (count) => ({
  turns: TURNS,
  scriptIn(clone) {
    const [script, all] = [scriptIn(clone), gate()]
    let asked = 0
    return async (request) => {
      if (++asked === count) all.open()
      await all.opened
      return script(request)
    }
  },
})
