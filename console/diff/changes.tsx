import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { FileDiff } from 'lucide-react'
import { lazy, Suspense } from 'react'
import type { ChangedFile, Changes } from '../../shared/contracts/changes.ts'
import { get, request } from '../client/request.ts'
import { Button, Fold } from '../ui/controls.tsx'
import { Loaded, Problem } from '../ui/notices.tsx'
import type { Comments } from './comments.ts'

const Lines = lazy(() => import('./lines.tsx'))

/** Files stand open until they add up to this. */
const OPEN_LINES = 1000

interface Props {
  childId: string
  /** Differs whenever the work does. */
  version: string
  startsOpen: boolean
  comments?: Comments | undefined
}

async function download(path: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob())
  Object.assign(document.createElement('a'), { href, download: 'changes.diff' }).click()
}

export function ChangedFiles({ childId, version, startsOpen, comments }: Props) {
  const path = `/chat/children/${childId}`
  const query = useQuery({
    queryKey: ['changes', childId, version],
    queryFn: ({ signal }) => get<Changes>(`${path}/changes`, signal),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  })
  const downloading = useMutation({ mutationFn: () => download(`${path}/diff`) })
  const linesOf = (files: readonly ChangedFile[]) =>
    files.reduce((sum, { added, removed, hunks }) => sum + (hunks ? (added ?? 0) + (removed ?? 0) : 0), 0)
  return (
    <Loaded query={query}>
      {({ files, unlisted }) => (
        <>
          {files.length === 0 && <p className="muted">No file has changed.</p>}
          {files.map((file, n) => (
            <File
              key={file.path}
              {...{ file, comments }}
              startsOpen={startsOpen && linesOf(files.slice(0, n + 1)) <= OPEN_LINES}
            />
          ))}
          {(unlisted > 0 || files.some(({ hunks }) => hunks === null)) && (
            <Button onClick={() => downloading.mutate()}>Not all is shown. Download the diff</Button>
          )}
          <Problem error={downloading.error} />
        </>
      )}
    </Loaded>
  )
}

function File({
  file,
  startsOpen,
  comments,
}: Pick<Props, 'startsOpen' | 'comments'> & { file: ChangedFile }) {
  const { path, kind, from, added, removed, hunks } = file
  const heading = (
    <>
      <FileDiff className="muted" />
      <code className="grow cut" title={path}>
        {from ? `${from} → ${path}` : path}
      </code>
      <span className="muted small">
        {[kind !== 'changed' && kind, added === null && 'binary'].filter(Boolean).join(', ')}
      </span>
      {added !== null && (
        <>
          <code className="toned" data-tone="good">
            +{added}
          </code>
          <code className="toned" data-tone="bad">
            −{removed}
          </code>
        </>
      )}
    </>
  )
  return (
    <Fold heading={heading} startsOpen={startsOpen && hunks !== ''}>
      <Suspense>
        {hunks ? (
          <Lines path={path} text={hunks} comments={comments} />
        ) : (
          <p className="muted aside">
            {hunks === null ? 'It is too large to show.' : 'It has no lines to show.'}
          </p>
        )}
      </Suspense>
    </Fold>
  )
}
