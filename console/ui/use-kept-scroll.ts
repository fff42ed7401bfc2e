import { useEffect, useLayoutEffect } from 'react'
import { readStored, store } from '../client/storage.ts'

/** Brings the reader back to where they left a page. Call it once the page has its content. */
export function useKeptScroll(name: string): void {
  useEffect(() => void scrollTo(0, readStored<number>(`scroll ${name}`) ?? 0), [name])
  useLayoutEffect(() => {
    const keep = () => store(`scroll ${name}`, scrollY)
    addEventListener('scrollend', keep)
    return () => removeEventListener('scrollend', keep)
  }, [name])
}
