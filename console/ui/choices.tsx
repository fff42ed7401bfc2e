import { type ReactNode, useState } from 'react'
import { newId } from '../client/request.ts'
import { Button } from './controls.tsx'
import { Dialog } from './dialog.tsx'
import { useKeys } from './keys.ts'

/** Something that a person can do, once they have been asked whether they mean it. */
export interface Choice {
  label: string
  hotkey: string
  isPrimary?: boolean
  question: string
  /** The words on the button that does it. */
  action: string
  body: ReactNode
  /** `key` is the same for each try until the dialog is closed. */
  act(form: FormData, key: string): Promise<unknown>
}

/** One whose dialog is made up only when it is asked for. */
export interface LateChoice extends Pick<Choice, 'label' | 'hotkey' | 'isPrimary'> {
  prepare(): Omit<Choice, 'label' | 'hotkey'>
}

interface Props {
  choices: readonly (Choice | LateChoice)[]
  /** Names what they are about, where a page has several such things. Their keys then work too. */
  about?: string
  onDone?(): unknown
}

export function Choices({ choices, about, onDone }: Props) {
  const [asked, setAsked] = useState<{ first: Choice; key: string }>()
  const ask = (choice: Choice | LateChoice) => () =>
    setAsked({ first: 'prepare' in choice ? { ...choice, ...choice.prepare() } : choice, key: newId() })
  useKeys(about ? Object.fromEntries(choices.map((choice) => [choice.hotkey, ask(choice)])) : {})
  // It stays as it was asked, whatever arrives meanwhile.
  const chosen = asked?.first
  return (
    <>
      {choices.map((choice) => (
        <Button
          key={choice.label}
          kind={choice.isPrimary ? 'primary' : undefined}
          aria-keyshortcuts={about && choice.hotkey}
          onClick={ask(choice)}
        >
          {choice.label} {about && <kbd aria-hidden>{choice.hotkey}</kbd>}
        </Button>
      ))}
      {asked && chosen && (
        <Dialog
          title={chosen.question}
          action={chosen.action}
          onClose={() => setAsked(undefined)}
          onSubmit={(form) => chosen.act(form, asked.key).then(onDone)}
        >
          {about && <strong>{about}</strong>}
          {chosen.body}
        </Dialog>
      )}
    </>
  )
}
