import { type Change, change } from '../change.ts'
import type { ChildRow, DispatchRow } from '../schema/index.ts'
import type { Db, Store } from '../store.ts'
import { getChildRow } from './read-children.ts'
import { getDispatchRow } from './read-dispatches.ts'

/** The first reading only tells which conversation to lock. `work` gets the row as it is under that lock. */
const changeOf =
  <Row extends { conversationId: string }>(get: (db: Db, id: string) => Promise<Row>) =>
  async <T>(store: Store, id: string, work: (change: Change, row: Row) => Promise<T>): Promise<T> => {
    const { conversationId } = await get(store.db, id)
    return change(store, [conversationId], async (change) => work(change, await get(change.tx, id)))
  }

export const changeChild = changeOf<ChildRow>(getChildRow)
export const changeDispatch = changeOf<DispatchRow>(getDispatchRow)
