export const DAY_MS = 86_400_000

export const utcDate = (now: number): string => new Date(now).toISOString().slice(0, 10)
export const nextMidnight = (now: number): number => (Math.floor(now / DAY_MS) + 1) * DAY_MS

const HOURS = /^(\d\d?)(?::([0-5]\d))? ?[-–] ?(\d\d?)(?::([0-5]\d))?(?: (\S+))?$/

/** Reads "22:00-06:00", with a time zone after it or else in this machine's, as minutes of the day. */
export function readHours(text: string) {
  const [, fromHour, fromMinute = 0, toHour, toMinute = 0, timeZone] = HOURS.exec(text.trim()) ?? []
  const [from, to] = [Number(fromHour) * 60 + Number(fromMinute), Number(toHour) * 60 + Number(toMinute)]
  if (!(from < 1440 && to <= 1440) || from === to) return undefined
  try {
    return {
      from,
      to,
      clock: new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short', hourCycle: 'h23' }),
    }
  } catch {
    return undefined
  }
}

/** With no hours, always. */
export function isWithin(text: string | null, now: number): boolean {
  const hours = text && readHours(text)
  if (!hours) return true
  const [hour = 0, minute = 0] = hours.clock.format(now).split(':').map(Number)
  const at = hour * 60 + minute
  return hours.from < hours.to ? at >= hours.from && at < hours.to : at >= hours.from || at < hours.to
}
