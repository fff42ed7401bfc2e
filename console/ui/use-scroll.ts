import { useEffect, useLayoutEffect, useRef } from 'react'
import { readStored, store } from '../client/storage.ts'

const NEAR_PX = 60

/**
 * Keeps the end of the page in view as `content` grows, unless the reader has scrolled away from it. Each new
 * `cause`, such as a message that they sent, brings them back.
 */
export function useFollowEnd(content: unknown, cause?: string): void {
  const isFollowing = useRef(false)
  useEffect(() => {
    let lastY = scrollY
    const onScroll = () => {
      const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - NEAR_PX
      if (isAtEnd || scrollY < lastY) isFollowing.current = isAtEnd
      lastY = scrollY
    }
    addEventListener('scroll', onScroll, { passive: true })
    return () => removeEventListener('scroll', onScroll)
  }, [])
  useLayoutEffect(() => {
    if (cause) isFollowing.current = true
  }, [cause])
  useLayoutEffect(() => {
    if (content && isFollowing.current) scrollTo(0, document.documentElement.scrollHeight)
  }, [content])
}

/** Brings the reader back to where they left a page. Call it once the page has its content. */
export function useKeptScroll(name: string): void {
  useEffect(() => void scrollTo(0, readStored<number>(`scroll ${name}`) ?? 0), [name])
  useLayoutEffect(() => {
    const keep = () => store(`scroll ${name}`, scrollY)
    addEventListener('scrollend', keep)
    return () => removeEventListener('scrollend', keep)
  }, [name])
}
