import { eq } from 'drizzle-orm'
import { isFinal } from '../../shared/contracts/phases.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { findPublication } from '../pull-requests/publications.ts'
import { children } from '../schema/index.ts'
import { changeChild } from '../store/change.ts'
import type { Store } from '../store/store.ts'

/** Takes a child off the report. Work that could still land is not hidden so. */
export const dismissChild = (store: Store, id: string) =>
  changeChild(store, id, async ({ tx }, { state }) => {
    if (!isFinal(state)) throw new OxfleetError('child_not_final', 'It has not ended. Cancel it first.')
    if (((await findPublication(tx, id))?.state ?? 'failed') !== 'failed')
      throw new OxfleetError('not_dismissible', 'It has a branch. Land it, or discard it.')
    await tx.update(children).set({ isDismissed: true }).where(eq(children.id, id))
  })
