import { ArrowLeft, ChevronRight, Menu } from 'lucide-react'
import { type ReactNode, use, useEffect, useLayoutEffect, useRef } from 'react'
import { Link } from 'wouter'
import { OpenMenu } from './shell.tsx'

interface Props {
  title: string
  parent?: { title: string; to: string } | undefined
  /** What stands right after the title. */
  status?: ReactNode
  actions?: ReactNode
  isNarrow?: boolean
  children: ReactNode
}

export function Page({ title, parent, status, actions, isNarrow, children }: Props) {
  const openMenu = use(OpenMenu)
  useEffect(() => {
    document.title = `${title} · Oxfleet`
  }, [title])
  const heading = useRef<HTMLHeadingElement>(null)
  useLayoutEffect(() => {
    scrollTo(0, 0)
    // The link that led here has gone with its page, and the focus with it.
    if (document.activeElement === document.body) heading.current?.focus()
  }, [])
  return (
    <>
      <header className="bar">
        <div className="row grow">
          <button type="button" className="menu button quiet icon" aria-label="Menu" onClick={openMenu}>
            <Menu />
          </button>
          {parent && (
            <Link to={parent.to} className="crumb row muted" aria-label={parent.title}>
              <ArrowLeft /> <span>{parent.title}</span> <ChevronRight />
            </Link>
          )}
          <h1 ref={heading} className="cut" tabIndex={-1}>
            {title}
          </h1>
          {status}
        </div>
        {actions && <div className="actions row">{actions}</div>}
      </header>
      <div className={isNarrow ? 'page narrow' : 'page'}>{children}</div>
    </>
  )
}
