import { useInfiniteQuery } from '@tanstack/react-query'
import { Gauge, LogOut, Monitor, Moon, Search, Send, SquarePen, Sun, Sunrise, Target, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLayoutEffect } from 'react'
import { Link, useLocation } from 'wouter'
import type { Conversation } from '../../shared/contracts/chat.ts'
import type { Page } from '../../shared/contracts/http.ts'
import { get } from '../client/request.ts'
import { useStored } from '../client/storage.ts'
import { Button } from '../ui/controls.tsx'
import logo from './logo.svg'
import { signOut } from './sign-in.tsx'

export const CONVERSATIONS = '/chat/conversations?limit=50'

/** It is read every few seconds on every page, so it also shows whether the server is there. */
export const useConversations = () =>
  useInfiniteQuery({
    queryKey: [CONVERSATIONS],
    queryFn: ({ pageParam, signal }) => get<Page<Conversation>>(CONVERSATIONS + pageParam, signal),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next && `&cursor=${next}`,
    refetchInterval: 5000,
  })

export function Sidebar({ theme, onClose }: { theme: Theme; onClose?: () => void }) {
  const { data, hasNextPage, fetchNextPage } = useConversations()
  const conversations = data?.pages.flatMap(({ items }) => items)
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="brand row">
        <img src={logo} alt="" width={22} height={22} />
        <span className="grow">Oxfleet</span>
        {onClose && (
          <Button kind="quiet icon" aria-label="Close the menu" onClick={onClose}>
            <X />
          </Button>
        )}
      </div>
      <Item to="/">
        <SquarePen /> New chat
      </Item>
      <Item to="/new">
        <Send /> New dispatch
      </Item>
      <Item to="/report">
        <Sunrise /> Report
      </Item>
      <Item to="/find">
        <Search /> Find
      </Item>
      <Item to="/goals">
        <Target /> Goals
      </Item>
      <Item to="/fleet">
        <Gauge /> Fleet
      </Item>
      <h2 className="label">Conversations</h2>
      <div className="conversations">
        {conversations?.length === 0 && <p className="muted small">None yet.</p>}
        {conversations?.map(({ id, title }) => (
          <Item key={id} to={`/c/${id}`}>
            <span className="cut" title={title ?? undefined}>
              {title ?? 'Untitled'}
            </span>
          </Item>
        ))}
        {hasNextPage && (
          <Button kind="quiet" onClick={() => fetchNextPage()}>
            Show older
          </Button>
        )}
      </div>
      <div className="row">
        <ThemePicker {...theme} />
        <Button kind="quiet" onClick={signOut}>
          <LogOut /> Sign out
        </Button>
      </div>
    </nav>
  )
}

function Item({ to, children }: { to: string; children: ReactNode }) {
  const [location] = useLocation()
  const isHere = location === to || (to !== '/' && location.startsWith(`${to}/`))
  return (
    <Link
      to={to}
      onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}
      className="item row"
      aria-current={isHere ? 'page' : undefined}
    >
      {children}
    </Link>
  )
}

const THEMES = Object.entries({ system: Monitor, light: Sun, dark: Moon })

export interface Theme {
  chosen: string
  choose(name: string): void
}

export function useTheme(): Theme {
  const [chosen, choose] = useStored('theme', 'system')
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen
  }, [chosen])
  return { chosen, choose }
}

function ThemePicker({ chosen, choose }: Theme) {
  return (
    <div className="tabs themes">
      {THEMES.map(([name, Icon]) => (
        <button
          key={name}
          type="button"
          aria-label={`Theme: ${name}`}
          aria-pressed={name === chosen}
          onClick={() => choose(name)}
        >
          <Icon />
        </button>
      ))}
    </div>
  )
}
