import { useMutation } from '@tanstack/react-query'
import { Sparkles, Upload } from 'lucide-react'
import { useRef } from 'react'
import { useLocation } from 'wouter'
import { decodeText } from '../../shared/data-file.ts'
import { send } from '../client/request.ts'
import { Problem } from '../ui/notices.tsx'
import { PLAN_REQUEST } from './read-tasks.ts'

export function TaskSources({
  conversationId,
  onTasks,
}: {
  conversationId: string | undefined
  onTasks(text: string): void
}) {
  const [, navigate] = useLocation()
  const picker = useRef<HTMLInputElement>(null)
  const upload = useMutation({
    async mutationFn(file: File) {
      const text = decodeText(new Uint8Array(await file.arrayBuffer()))
      if (text === undefined) throw new Error(`${file.name} is not UTF-8 text; save it as UTF-8.`)
      return text
    },
    onSuccess: onTasks,
  })
  const askForPlan = useMutation({
    mutationFn: () =>
      send('POST', `/chat/conversations/${conversationId}/messages`, { content: PLAN_REQUEST }),
    onSuccess: () => navigate(`/c/${conversationId}`),
  })
  return (
    <>
      <div className="row wrap">
        <label className="field receipt" htmlFor="tasks">
          Tasks
        </label>
        {conversationId && (
          <button
            type="button"
            className="button"
            disabled={askForPlan.isPending}
            onClick={() => askForPlan.mutate()}
          >
            <Sparkles /> Draft a plan
          </button>
        )}
        <button type="button" className="button" onClick={() => picker.current?.click()}>
          <Upload /> Upload a file
        </button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            const [file] = target.files ?? []
            if (file) upload.mutate(file)
            target.value = ''
          }}
        />
      </div>
      <Problem error={upload.error ?? askForPlan.error} />
    </>
  )
}
