import { Link } from 'wouter'
import type { ConversationWithMessages } from '../../shared/contracts/chat.ts'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import type { SettingsView } from '../../shared/contracts/fleet.ts'
import { dropReplacedReplies } from '../../shared/lifecycle/replies.ts'
import { useItems, useLanes } from '../client/request.ts'
import { DraftPlan } from '../compose/draft-plan.tsx'
import { InsideLink } from '../ui/controls.tsx'
import { formatTime } from '../ui/format.ts'
import { Notice } from '../ui/notices.tsx'
import { Keeping } from './keeping.tsx'
import './chat.css'
import { Send } from 'lucide-react'
import { type ComponentProps, useRef } from 'react'
import { useLocation } from 'wouter'
import type { Conversation } from '../../shared/contracts/chat.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { get, refresh, send, useSettings } from '../client/request.ts'
import { useLive } from '../client/use-live.ts'
import { Page } from '../shell/shell.tsx'
import { CONVERSATIONS } from '../shell/sidebar.tsx'
import { MessageBox } from '../ui/message-box.tsx'
import { Empty, Loaded } from '../ui/notices.tsx'
import { useFollowEnd } from '../ui/use-scroll.ts'
import { DispatchCard } from './dispatch-card.tsx'
import { MessageView } from './message-view.tsx'

/** Says when a message would not be answered at once, and what to do about it. */
function LaneNotice({ settings: { noLane, chatLanes } }: { settings: SettingsView }) {
  const lanes = useLanes(0).data?.items.filter(({ name }) => chatLanes.includes(name)) ?? []
  if (noLane) return <Notice tone="warn">{noLane} Then start Oxfleet again.</Notice>
  if (lanes.length === 0 || lanes.some(({ state }) => state === 'ready' || state === 'probing')) return null

  const isOut = lanes.every(({ state }) => state === 'out')
  const [next] = lanes.flatMap(({ nextResetAt }) => nextResetAt ?? []).sort()
  return (
    <Notice tone="warn">
      <p>
        {isOut ? 'Every lane is out.' : 'Every lane is throttled. Your message goes first when one has room.'}{' '}
        {next && `The next chance is at ${formatTime(next)}. `}
        For more room, add a lane in oxfleet.yaml. <InsideLink to="/fleet">See the lanes</InsideLink>
      </p>
      {isOut &&
        lanes.flatMap(({ problems }) => problems).map(({ message }) => <p key={message}>{message}</p>)}
    </Notice>
  )
}

function applyToConversation(
  conversation: ConversationWithMessages,
  events: StreamEvent[],
): ConversationWithMessages {
  const messages = new Map(conversation.messages.map((message) => [message.id, message]))
  for (const event of events) {
    if (event.type === 'message.created' || event.type === 'message.finished') {
      messages.set(event.data.id, event.data)
    }
    const tried = event.type === 'message.tried' && messages.get(event.data.id)
    if (tried) messages.set(tried.id, { ...tried, ...event.data })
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
  const recent = useItems<DispatchReceipt>('/chat/dispatches?limit=3', 2000)
  async function start(message: object): Promise<void> {
    made.current ??= await send<Conversation>('POST', '/chat/conversations')
    await send('POST', `/chat/conversations/${made.current.id}/messages`, message)
    void refresh(CONVERSATIONS)
    navigate(`/c/${made.current.id}`)
  }
  return (
    <Page
      title="New chat"
      actions={
        <>
          <DraftPlan />
          <DispatchLink to="/new" />
        </>
      }
      isNarrow
    >
      <div className="welcome">
        <h2>What should the fleet work on?</h2>
        <p className="muted">
          Talk it through with the model, or have a plan drafted from one sentence. No plan runs until you
          dispatch it.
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
      actions={
        <>
          {query.data && <Keeping conversation={query.data} onChanged={query.refetch} />}
          <DraftPlan conversationId={id} />
          <DispatchLink to={`/c/${id}/dispatch`} />
        </>
      }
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
  const dispatches = useItems<DispatchReceipt>(`/chat/dispatches?conversationId=${id}`, 2000)
  const last = messages.at(-1)
  useFollowEnd(
    `${messages.length} ${dispatches.length} ${last?.state} ${last?.content.length}`,
    messages.findLast(({ role }) => role === 'user')?.id ?? id,
  )

  const turns = messages.filter(({ role }) => role !== 'fleet')
  const standing = new Set(dropReplacedReplies(turns))
  const entries = [
    ...turns.map((message, n) => ({
      at: message.createdAt,
      view: (
        <MessageView
          key={message.id}
          message={message}
          isLast={n === turns.length - 1}
          isReplaced={
            !standing.has(message) &&
            n < turns.length - 1 &&
            [n - 1, n + 1].some((k) => turns[k]?.role === 'assistant')
          }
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
