import { hasCode } from '../../shared/errors/errors.ts'
import './shell.css'
import { LoaderCircle } from 'lucide-react'
import { Component, createContext, type ReactNode, useRef, useState } from 'react'
import { useLocation } from 'wouter'
import { OnConnection } from '../client/use-live.ts'
import { Empty } from '../ui/notices.tsx'
import { Sidebar, useConversations } from './sidebar.tsx'
import { useTheme } from './theme.tsx'

/** Opens the sidebar, which on a narrow screen is a drawer. */
export const OpenMenu = createContext(() => {})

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
              You are signed out.{' '}
              <a className="link" href="/chat">
                Sign in
              </a>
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
