import { describe, expect, it } from 'vitest'
import { TICK_MS, Watchdog } from '../../host/lease/watchdog.ts'

const MINUTE = 60_000
const start = (workedMs = 0) => new Watchdog({ silenceMs: MINUTE, deadlineMs: 60 * MINUTE }, workedMs)
const tool = (tool, status) => ({ type: 'harness.tool', data: { callId: 'call', tool, status } })

function after(watchdog, minutes) {
  let stall
  for (let ms = 0; ms < minutes * MINUTE; ms += TICK_MS) stall ??= watchdog.tick()
  return stall?.code
}

describe('the watchdog', () => {
  it('counts a wait for the gateway as neither silence nor work', () => {
    const watchdog = start()
    const call = watchdog.watchModelCall()
    expect(after(watchdog, 600)).toBeUndefined()
    call.onWaiting(false)
    expect([after(watchdog, 10), watchdog.workedMs]).toEqual([undefined, 10 * MINUTE])
    call.onEnd()
    expect(after(watchdog, 2)).toBe('harness_silent')
  })

  it('counts a running command as work but not silence, unlike a file tool that hangs', () => {
    const watchdog = start()
    watchdog.see(tool('bash', 'running'))
    expect(after(watchdog, 29)).toBeUndefined()
    watchdog.see(tool('bash', 'completed'))
    watchdog.see(tool('read', 'running'))
    expect(after(watchdog, 2)).toBe('harness_silent')
  })

  it('carries working time over from the last lease', () => {
    expect(after(start(59.9 * MINUTE), 0.5)).toBe('deadline_exceeded')
  })
})
