import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query'
import type { Conversation } from '../../shared/contracts/chat.ts'
import type { Page as PageOf } from '../../shared/contracts/http.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import type { Hit } from '../../shared/contracts/search.ts'
import { describeCounts } from '../../shared/lifecycle/summarize.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { clip } from '../../shared/text/text.ts'
import { formatCost } from '../../shared/units/money.ts'
import { titleOf } from '../chat/dispatch-card.tsx'
import { get } from '../client/request.ts'
import { useStored } from '../client/storage.ts'
import { Page } from '../shell/shell.tsx'
import { Button, InsideLink } from '../ui/controls.tsx'
import { formatTime } from '../ui/format.ts'
import { Empty, Loaded, Problem } from '../ui/notices.tsx'
import { StateBadge } from '../ui/state.tsx'
import { Listing, Table } from '../ui/table.tsx'

const TYPING_MS = 200
const PATHS = { conversation: '/c', dispatch: '/d', task: '/child' }

export function FindPage() {
  const [words, setWords] = useStored('find', '')
  return (
    <Page title="Find">
      <input
        className="input"
        type="search"
        aria-label="Search"
        placeholder="Search conversations, dispatches and tasks"
        maxLength={200}
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />
      {words.trim() ? (
        <Hits words={words} />
      ) : (
        <>
          <Dispatches />
          <Listing<Conversation>
            title="Archived conversations"
            path="/chat/conversations?archived=true"
            whenEmpty="None."
            everyMs={10_000}
            columns={{
              Name: ({ id, title }) => <InsideLink to={`/c/${id}`}>{title ?? 'Untitled'}</InsideLink>,
              Begun: ({ createdAt }) => formatTime(createdAt),
            }}
          />
        </>
      )}
    </Page>
  )
}

function Hits({ words }: { words: string }) {
  const path = `/chat/search?${new URLSearchParams({ q: words })}`
  const query = useQuery({
    queryKey: [path],
    queryFn: ({ signal }) => pause(TYPING_MS, signal).then(() => get<{ items: Hit[] }>(path, signal)),
    placeholderData: keepPreviousData,
  })
  return (
    <Loaded query={query}>
      {({ items }) =>
        items.length === 0 ? (
          <Empty title="Nothing holds all of these words" />
        ) : (
          <section className="card stack tight long">
            <Table
              title="Matches"
              items={items}
              keyOf={({ kind, id }) => kind + id}
              columns={{
                Name: ({ kind, id, title }) => (
                  <InsideLink to={`${PATHS[kind]}/${id}`}>{clip(title, 80)}</InsideLink>
                ),
                Kind: ({ kind }) => kind,
                State: ({ state }) => state && <StateBadge state={state} />,
                Date: ({ at }) => formatTime(at),
                Repository: ({ repository }) => repository,
              }}
            />
            <p className="muted small">The latest 20 of each kind.</p>
          </section>
        )
      }
    </Loaded>
  )
}

function Dispatches() {
  const path = '/chat/dispatches?limit=50'
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: [path],
    queryFn: ({ pageParam, signal }) => get<PageOf<DispatchReceipt>>(path + pageParam, signal),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next && `&cursor=${next}`,
    refetchInterval: 5000,
  })
  const items = data?.pages.flatMap(({ items }) => items)
  return (
    <section className="card stack tight long" aria-label="Dispatches">
      <h2>Dispatches</h2>
      <Problem error={error} />
      {items?.length === 0 && <p className="muted">None yet.</p>}
      {items && items.length > 0 && (
        <Table
          title="Dispatches"
          items={items}
          keyOf={({ id }) => id}
          columns={{
            Dispatch: (dispatch) => <InsideLink to={`/d/${dispatch.id}`}>{titleOf(dispatch)}</InsideLink>,
            State: ({ state }) => <StateBadge state={state} />,
            Tasks: ({ counts }) => describeCounts(counts),
            Date: ({ createdAt }) => formatTime(createdAt),
            Cost: ({ usage }) => formatCost(usage),
            Repository: ({ repository }) => repository,
          }}
        />
      )}
      {hasNextPage && <Button onClick={() => fetchNextPage()}>Show older</Button>}
    </section>
  )
}
