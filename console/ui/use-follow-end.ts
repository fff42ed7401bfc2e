import { useEffect, useLayoutEffect, useRef } from 'react'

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
