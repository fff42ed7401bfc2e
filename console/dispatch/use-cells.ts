import { useWindowVirtualizer } from '@tanstack/react-virtual'
import { useLayoutEffect, useRef, useState } from 'react'

/** Lays out a long list of equal cells, of which only those near the window are drawn. */
export function useCells<Item>(items: readonly Item[], cell: { height: number; minWidth: number }) {
  const ref = useRef<HTMLUListElement>(null)
  const [{ top, width }, setBox] = useState({ top: 0, width: 0 })
  useLayoutEffect(() => {
    const measure = () => setBox({ top: ref.current?.offsetTop ?? 0, width: ref.current?.offsetWidth ?? 0 })
    const observer = new ResizeObserver(measure)
    observer.observe(document.body)
    measure()
    return () => observer.disconnect()
  }, [])

  const columns = Math.max(1, Math.floor(width / cell.minWidth))
  const rowCount = Math.ceil(items.length / columns)
  const rows = useWindowVirtualizer({
    count: rowCount,
    estimateSize: () => cell.height,
    scrollMargin: top,
    overscan: 4,
  })
  const cells = rows.getVirtualItems().flatMap(({ index: row }) =>
    items.slice(row * columns, (row + 1) * columns).map((item, column) => ({
      item,
      index: row * columns + column,
      style: {
        top: row * cell.height,
        left: `${(100 * column) / columns}%`,
        width: `${100 / columns}%`,
        height: cell.height,
      },
    })),
  )
  return { list: { ref, style: { height: rowCount * cell.height } }, cells }
}
