import { useMutation } from '@tanstack/react-query'
import { Archive, ArchiveRestore, Pencil } from 'lucide-react'
import { useState } from 'react'
import type { Conversation } from '../../shared/contracts/chat.ts'
import { refresh, send } from '../client/request.ts'
import { Button, Field } from '../ui/controls.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/notices.tsx'

/** The buttons that rename and archive a conversation. */
export function Keeping({
  conversation: { id, title, isArchived },
  onChanged,
}: {
  conversation: Conversation
  onChanged(): void
}) {
  const [isRenaming, setRenaming] = useState(false)
  async function change(patch: object): Promise<void> {
    await send('PATCH', `/chat/conversations/${id}`, patch)
    onChanged()
    await refresh('/chat/conversations')
  }
  const archiving = useMutation({ mutationFn: () => change({ isArchived: !isArchived }) })
  const verb = isArchived ? 'Take out of the archive' : 'Archive'
  return (
    <>
      <Problem error={archiving.error} />
      <Button kind="quiet icon" aria-label="Rename" title="Rename" onClick={() => setRenaming(true)}>
        <Pencil />
      </Button>
      <Button kind="quiet icon" aria-label={verb} title={verb} onClick={() => archiving.mutate()}>
        {isArchived ? <ArchiveRestore /> : <Archive />}
      </Button>
      {isRenaming && (
        <Dialog
          title="Rename this conversation"
          action="Save"
          onClose={() => setRenaming(false)}
          onSubmit={(form) => change({ title: form.get('title') })}
        >
          <Field label="Name" name="title" defaultValue={title ?? ''} required />
        </Dialog>
      )}
    </>
  )
}
