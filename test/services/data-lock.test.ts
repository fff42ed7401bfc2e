import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { lockDataFolder } from '../../cli/services/locks.ts'
import { scratchFolder, startHolder } from './scratch.ts'

describe('the data folder lock', () => {
  it('names a live holder, and is free once that holder is killed', async () => {
    const folder = await scratchFolder()
    const holder = await startHolder(folder, 'lock')
    await expect(lockDataFolder(folder)).rejects.toMatchObject({
      code: 'data_folder_in_use',
      message: expect.stringContaining(`pid ${holder.pid}`),
    })

    process.kill(holder.pid, 'SIGKILL')
    await holder.exited
    await (await lockDataFolder(folder)).release()
  })

  it('is not blocked by a dead holder whose pid another process now has', async () => {
    const folder = await scratchFolder()
    await writeFile(join(folder, 'lock'), `${process.ppid}\n`)
    await (await lockDataFolder(folder)).release()
  })

  it('gives one winner among racing starters', async () => {
    const folder = await scratchFolder()
    const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => lockDataFolder(folder)))
    const winners = outcomes.filter((outcome) => outcome.status === 'fulfilled')
    expect(winners).toHaveLength(1)
    await winners[0]?.value.release()
  })

  it("does not free the next holder's lock on a second release", async () => {
    const folder = await scratchFolder()
    const first = await lockDataFolder(folder)
    await first.release()
    const second = await lockDataFolder(folder)
    await first.release()
    await expect(lockDataFolder(folder)).rejects.toMatchObject({ code: 'data_folder_in_use' })
    await second.release()
  })
})
