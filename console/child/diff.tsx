import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { FileDiff } from 'lucide-react'
import { request } from '../client/request.ts'
import { Fold } from '../ui/controls.tsx'
import { Loaded, Scroller } from '../ui/notices.tsx'

const SHOWN_LENGTH = 2_000_000
const SHOWN = { files: 200, lines: 3000, openFiles: 5 }

interface ChangedFile {
  name: string
  lines: string[]
}

/** A diff can be far larger than a page should hold, so only its start is read. */
async function readDiff(path: string, signal: AbortSignal) {
  const reader = (await request(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader()
  let text = ''
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    text += piece.value
    if (text.length > SHOWN_LENGTH) await reader?.cancel()
  }
  const files = text.split(/^diff --git /m).slice(1)
  return {
    files: files.slice(0, SHOWN.files).map(readFile),
    isCut: text.length > SHOWN_LENGTH || files.length > SHOWN.files,
  }
}

function readFile(text: string): ChangedFile {
  const [names = '', ...lines] = text.replace(/\n$/, '').split('\n')
  const name = /^"?a\/.* "?b\/(.*?)"?$/.exec(names)?.[1] ?? names
  const start = lines.findIndex((line) => line.startsWith('@@'))
  if (start !== -1) return { name, lines: lines.slice(start) }
  return { name, lines: lines.includes('GIT binary patch') ? ['A binary file'] : lines }
}

export function Diff({
  childId,
  digest,
  startsOpen,
}: {
  childId: string
  digest: string
  startsOpen: boolean
}) {
  const path = `/chat/children/${childId}/diff`
  const query = useQuery({
    queryKey: [path, digest],
    queryFn: ({ signal }) => readDiff(path, signal),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  })
  return (
    <Loaded query={query}>
      {({ files, isCut }) => (
        <>
          {files.length === 0 && <p className="muted">No file has changed.</p>}
          {[...files.entries()].map(([n, file]) => (
            <FileView
              key={`${n} ${file.name}`}
              file={file}
              startsOpen={startsOpen && files.length <= SHOWN.openFiles}
            />
          ))}
          {(isCut || files.some(({ lines }) => lines.length > SHOWN.lines)) && (
            <a className="link small" href={path} download>
              Only part of the diff is shown. Download all of it.
            </a>
          )}
        </>
      )}
    </Loaded>
  )
}

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' }

function FileView({ file: { name, lines }, startsOpen }: { file: ChangedFile; startsOpen: boolean }) {
  const counted = (sign: string) => lines.filter((line) => line.startsWith(sign)).length
  const heading = (
    <>
      <FileDiff className="muted" />
      <code className="grow cut">{name}</code>
      <code className="toned" data-tone="good">
        +{counted('+')}
      </code>
      <code className="toned" data-tone="bad">
        −{counted('-')}
      </code>
    </>
  )
  return (
    <Fold heading={heading} startsOpen={startsOpen}>
      <Lines name={name} lines={lines} />
    </Fold>
  )
}

const Lines = ({ name, lines }: ChangedFile) => (
  <Scroller label={`Changes to ${name}`} className="diff">
    <pre>
      {[...lines.slice(0, SHOWN.lines).entries()].map(([n, line]) => (
        <span key={n} className={KINDS[line.charAt(0)]}>{`${line}\n`}</span>
      ))}
    </pre>
  </Scroller>
)
