import type { ReactNode } from 'react'
import type { Page } from '../../shared/contracts/http.ts'
import { useGet } from '../client/request.ts'
import { Loaded, Scroller } from './notices.tsx'

export type Columns<Item> = Record<string, (item: Item) => ReactNode>

interface TableProps<Item> {
  title: string
  items: readonly Item[]
  columns: Columns<Item>
  keyOf(item: Item): string
}

export const Table = <Item,>({ title, items, columns, keyOf }: TableProps<Item>) => (
  <Scroller label={`Table of ${title.toLowerCase()}`} className="listing">
    <table className="table">
      <thead>
        <tr>
          {Object.keys(columns).map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={keyOf(item)}>
            {Object.entries(columns).map(([name, cell]) => (
              <td key={name}>{cell(item)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </Scroller>
)

interface ListingProps<Item> {
  title: string
  path: string
  whenEmpty: string
  columns: Columns<Item>
  everyMs?: number
}

/** A card with the first page of a list route. */
export function Listing<Item extends { id: string } | { name: string }>(props: ListingProps<Item>) {
  const { title, path, whenEmpty, columns, everyMs = 2000 } = props
  const query = useGet<Page<Item>>(path, everyMs)
  return (
    <section className="card stack tight" aria-label={title}>
      <h2>{title}</h2>
      <Loaded query={query}>
        {({ items, next }) =>
          items.length === 0 ? (
            <p className="muted">{whenEmpty}</p>
          ) : (
            <>
              <Table {...{ title, items, columns }} keyOf={(item) => ('id' in item ? item.id : item.name)} />
              {next && <p className="muted small">Only the first {items.length} are shown.</p>}
            </>
          )
        }
      </Loaded>
    </section>
  )
}

/** One entry of a `<dl>`. */
export const Fact = ({ name, ...props }: { name: string; className?: string; children: ReactNode }) => (
  <>
    <dt>{name}</dt>
    <dd {...props} />
  </>
)
