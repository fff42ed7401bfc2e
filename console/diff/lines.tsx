import 'react-diff-view/style/index.css'
import './diff.css'
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react'
import { type ChangeData, Decoration, Diff, getChangeKey, Hunk, parseDiff } from 'react-diff-view'
import type { Comment, Comments } from './comments.ts'
import { highlight } from './highlight.ts'

const HEADER = 'diff --git a/f b/f\n--- a/f\n+++ b/f\n'
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }

interface Props {
  path: string
  text: string
  comments: Comments | undefined
}

/** One file's changes. A click on a line's number, or Enter at the line that the arrow keys have reached, comments on it. */
export default function Lines({ path, text, comments }: Props) {
  const hunks = useMemo(() => parseDiff(HEADER + text)[0]?.hunks ?? [], [text])
  const tokens = useMemo(() => highlight(hunks, path), [hunks, path])
  const changes = hunks.flatMap(({ changes }) => changes)
  const [cursor, setCursor] = useState<number>()
  const [writing, setWriting] = useState<string>()
  const box = useRef<HTMLDivElement>(null)
  const current = changes[cursor ?? -1]
  useEffect(() => {
    if (current) box.current?.querySelector('.diff-code-selected')?.scrollIntoView({ block: 'nearest' })
  }, [current])

  const own = comments?.all.filter((comment) => comment.path === path) ?? []
  function begin(change: ChangeData | null | undefined): void {
    if (!change || !comments) return
    const key = getChangeKey(change)
    const line = change.type === 'normal' ? change.newLineNumber : change.lineNumber
    const comment = { path, key, line, isRemoved: change.type === 'delete', code: change.content, text: '' }
    if (!own.some((other) => other.key === key)) comments.set([...comments.all, comment])
    setCursor(changes.indexOf(change))
    setWriting(key)
  }
  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key]
    if (event.target !== box.current || (!step && event.key !== 'Enter')) return
    event.preventDefault()
    const first = changes.findIndex(({ type }) => type !== 'normal')
    if (step)
      setCursor(cursor === undefined ? first : Math.max(0, Math.min(changes.length - 1, cursor + step)))
    else begin(current ?? changes[first])
  }
  const widgetOf = (comment: Comment) => (
    <textarea
      ref={(field) => void (writing === comment.key && field?.focus())}
      className="input"
      aria-label={`Comment on line ${comment.line}`}
      placeholder="What should change here? Escape goes back to the lines."
      rows={2}
      value={comment.text}
      onChange={({ target }) =>
        comments?.set(comments.all.map((one) => (one === comment ? { ...one, text: target.value } : one)))
      }
      onKeyDown={({ key }) => key === 'Escape' && box.current?.focus()}
      onBlur={() => {
        setWriting(undefined)
        if (!comment.text.trim()) comments?.set(comments.all.filter((one) => one !== comment))
      }}
    />
  )
  return (
    // biome-ignore lint/a11y/useSemanticElements: it is no set of fields
    <div
      ref={box}
      className="lines"
      role="group"
      aria-label={`Changes to ${path}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: its lines are reached with the arrow keys
      tabIndex={0}
      onKeyDown={comments && onKeyDown}
    >
      <Diff
        viewType="unified"
        diffType="modify"
        hunks={hunks}
        tokens={tokens}
        selectedChanges={current ? [getChangeKey(current)] : []}
        widgets={Object.fromEntries(own.map((comment) => [comment.key, widgetOf(comment)]))}
        gutterEvents={{ onClick: ({ change }) => begin(change) }}
      >
        {(hunks) =>
          hunks.flatMap((hunk) => [
            <Decoration key={`above ${hunk.content}`}>{hunk.content}</Decoration>,
            <Hunk key={hunk.content} hunk={hunk} />,
          ])
        }
      </Diff>
    </div>
  )
}
