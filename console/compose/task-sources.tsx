import { useMutation } from '@tanstack/react-query'
import { Sparkles, Upload } from 'lucide-react'
import { useRef } from 'react'
import { useLocation } from 'wouter'
import { send } from '../client/request.ts'
import { Problem } from '../ui/notices.tsx'
import { PLAN_REQUEST } from './plan.ts'
import { readUpload } from './read-upload.ts'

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
    mutationFn: readUpload,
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
