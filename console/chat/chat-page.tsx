import type { ConversationWithMessages } from '../../shared/contracts/chat.ts'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import './chat.css'
import { Send } from 'lucide-react'
import { type ComponentProps, useRef } from 'react'
import { Link, useLocation } from 'wouter'
import type { Conversation } from '../../shared/contracts/chat.ts'
import type { Page as PageOf } from '../../shared/contracts/http.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { refresh, useGet, useSettings } from '../client/queries.ts'
import { get, send } from '../client/request.ts'
import { useLive } from '../client/use-live.ts'
import { Page } from '../shell/page.tsx'
import { CONVERSATIONS } from '../shell/sidebar.tsx'
import { MessageBox } from '../ui/message-box.tsx'
import { Empty, Loaded } from '../ui/notices.tsx'
import { useFollowEnd } from '../ui/use-scroll.ts'
import { DispatchCard } from './dispatch-card.tsx'
import { LaneNotice } from './lane-notice.tsx'
import { MessageView } from './message-view.tsx'

export function applyToConversation(
  conversation: ConversationWithMessages,
  events: StreamEvent[],
): ConversationWithMessages {
  const messages = new Map(conversation.messages.map((message) => [message.id, message]))
  for (const event of events) {
    if (event.type === 'message.created' || event.type === 'message.finished') {
      messages.set(event.data.id, event.data)
    }
    if (event.type !== 'message.delta') continue
    const message = messages.get(event.data.messageId)
    if (message) messages.set(message.id, { ...message, content: message.content + event.data.text })
  }
  return { ...conversation, messages: [...messages.values()] }
}

const DispatchLink = ({ to }: { to: string }) => (
  <Link to={to} className="button">
    <Send /> Dispatch…
  </Link>
)

function ChatBox(props: Pick<ComponentProps<typeof MessageBox>, 'name' | 'onSend' | 'onStop'>) {
  const settings = useSettings().data
  const notice = settings && <LaneNotice settings={settings} />
  return (
    <MessageBox
      {...props}
      takesFocus
      label="Message the model"
      isDisabled={Boolean(settings?.noLane)}
      above={notice}
      beside={settings?.model}
    />
  )
}

export function StartPage() {
  const [, navigate] = useLocation()
  const made = useRef<Conversation>(undefined)
  const recent = useGet<PageOf<DispatchReceipt>>('/chat/dispatches?limit=3', 2000).data?.items ?? []
  async function start(message: object): Promise<void> {
    made.current ??= await send<Conversation>('POST', '/chat/conversations')
    await send('POST', `/chat/conversations/${made.current.id}/messages`, message)
    void refresh(CONVERSATIONS)
    navigate(`/c/${made.current.id}`)
  }
  return (
    <Page title="New chat" actions={<DispatchLink to="/new" />} isNarrow>
      <div className="welcome">
        <h2>What should the fleet work on?</h2>
        <p className="muted">
          Talk it through with the model, then turn the talk into tasks. No plan runs until you dispatch it.
        </p>
      </div>
      {recent.length > 0 && (
        <section className="stack tight">
          <h2 className="label">Latest dispatches</h2>
          {recent.map((dispatch) => (
            <DispatchCard key={dispatch.id} dispatch={dispatch} />
          ))}
        </section>
      )}
      <ChatBox name="new" onSend={start} />
    </Page>
  )
}

export function ChatPage({ id }: { id: string }) {
  const path = `/chat/conversations/${id}`
  const query = useLive(
    `${path}/events`,
    (signal) => get<ConversationWithMessages>(path, signal),
    applyToConversation,
  )
  const streaming = query.data?.messages.find(({ state }) => state === 'streaming')
  return (
    <Page
      title={query.data?.title ?? 'Conversation'}
      actions={<DispatchLink to={`/c/${id}/dispatch`} />}
      isNarrow
    >
      <Loaded query={query}>
        {(conversation) => (
          <>
            <Thread conversation={conversation} />
            <ChatBox
              name={id}
              onSend={(message) => send('POST', `${path}/messages`, message)}
              onStop={streaming && (() => send('POST', `/chat/messages/${streaming.id}/cancel`))}
            />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Thread({ conversation: { id, messages } }: { conversation: ConversationWithMessages }) {
  const dispatches =
    useGet<PageOf<DispatchReceipt>>(`/chat/dispatches?conversationId=${id}`, 2000).data?.items ?? []
  const last = messages.at(-1)
  useFollowEnd(
    `${messages.length} ${dispatches.length} ${last?.state} ${last?.content.length}`,
    messages.findLast(({ role }) => role === 'user')?.id ?? id,
  )

  const turns = messages.filter(({ role }) => role !== 'fleet')
  const entries = [
    ...turns.map((message, n) => ({
      at: message.createdAt,
      view: (
        <MessageView
          key={message.id}
          message={message}
          isLast={n === turns.length - 1}
          isReplaced={message.role === 'assistant' && turns[n + 1]?.role === 'assistant'}
        />
      ),
    })),
    // A dispatch's card says all that the fleet's own messages do, and stays up to date.
    ...dispatches.map((dispatch) => ({
      at: dispatch.createdAt,
      view: <DispatchCard key={dispatch.id} dispatch={dispatch} />,
    })),
  ]
  if (messages.length === 0) return <Empty title="Nothing has been said yet" />
  return (
    <div className="thread stack">
      {entries.sort((a, b) => a.at.localeCompare(b.at)).map(({ view }) => view)}
    </div>
  )
}
