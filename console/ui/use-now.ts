import { useEffect, useState } from 'react'

/** The time, moving on each second until `end` is known. */
export function useNow(end: string | null): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = end ? undefined : setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(timer)
  }, [end])
  return end ? Date.parse(end) : now
}
