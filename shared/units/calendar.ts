export const DAY_MS = 86_400_000

export const utcDate = (now: number): string => new Date(now).toISOString().slice(0, 10)
export const nextMidnight = (now: number): number => (Math.floor(now / DAY_MS) + 1) * DAY_MS
