import { hasCode } from '../../shared/errors/errors.ts'
import { Button } from '../ui/controls.tsx'
import { forgetKey } from './sign-in.tsx'
import './shell.css'
import { ArrowLeft, ChevronRight, LoaderCircle, Menu } from 'lucide-react'
import {
  Component,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import { Link, useLocation } from 'wouter'
import { OnConnection } from '../client/use-live.ts'
import { Empty } from '../ui/notices.tsx'
import { Sidebar, useConversations, useTheme } from './sidebar.tsx'

/** Opens the sidebar, which on a narrow screen is a drawer. */
const OpenMenu = createContext(() => {})

export function Shell({ children }: { children: ReactNode }) {
  const [isStreamLost, setStreamLost] = useState(false)
  const [location] = useLocation()
  const drawer = useRef<HTMLDialogElement>(null)
  const { failureReason } = useConversations()
  const theme = useTheme()

  return (
    <div className="shell">
      <a className="skip button" href="#main">
        Skip to the page
      </a>
      <Sidebar theme={theme} />
      <dialog ref={drawer} className="drawer" aria-label="Menu" closedby="any">
        <Sidebar theme={theme} onClose={() => drawer.current?.close()} />
      </dialog>
      <main id="main">
        <OpenMenu value={() => drawer.current?.showModal()}>
          <OnConnection value={setStreamLost}>
            <Boundary location={location}>{children}</Boundary>
          </OnConnection>
        </OpenMenu>
        <div role="status">
          {hasCode(failureReason, 'unauthorized') ? (
            <p className="connection">
              You are signed out. <Button onClick={forgetKey}>Sign in</Button>
            </p>
          ) : (
            (isStreamLost || failureReason) && (
              <p className="connection row">
                <LoaderCircle className="spins" /> Reconnecting. This page may be out of date.
              </p>
            )
          )}
        </div>
      </main>
    </div>
  )
}

/** A page that fails to draw leaves the rest of the console standing. */
class Boundary extends Component<{ location: string; children: ReactNode }, { error: unknown }> {
  override state = { error: undefined }

  static getDerivedStateFromError = (error: unknown) => ({ error })

  override componentDidUpdate(before: { location: string }): void {
    if (this.state.error && before.location !== this.props.location) this.setState({ error: undefined })
  }

  override render(): ReactNode {
    const { error } = this.state
    return error ? <Empty title="This page could not be drawn">{String(error)}</Empty> : this.props.children
  }
}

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
