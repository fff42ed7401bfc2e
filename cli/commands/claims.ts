import { breakReceipt, claimView } from '../../shared/contracts/claims.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { withServer } from '../fleet/connect.ts'
import { findForgeRepository } from '../input/find-repository.ts'
import type { CommonFlags } from '../input/settings.ts'
import { print, printJson, table } from '../output/terminal.ts'
import { awaitErrand } from './await-errand.ts'

export async function claims(
  flags: CommonFlags & { repo?: string; break?: number; json?: boolean },
): Promise<number> {
  const repository = await findForgeRepository(flags.repo)
  const issue = flags.break
  return withServer(
    flags,
    async (connection) => {
      const { client } = connection
      if (issue !== undefined) {
        const { id } = await client.send('POST', '/fleet/claims/breaks', { repository, issue }, breakReceipt)
        const ended = await awaitErrand(
          connection,
          `/fleet/claims/breaks/${id}`,
          breakReceipt,
          ({ isDone }) => isDone,
        )
        if (ended.isDone && ended.error) throw new OxfleetError(ended.error.code, ended.error.message)
        if (flags.json) printJson(ended)
        else if (ended.isDone)
          print(
            `The claim on issue #${issue} is broken. It can be taken again, even if it has an open pull request.`,
          )
        return ended.isDone ? 0 : 1
      }
      const items = await client.list(`/fleet/claims?repository=${encodeURIComponent(repository)}`, claimView)
      const rows = items.map(({ issue, claimedAt, isOwn, dispatchId }) => [
        `#${issue}`,
        claimedAt.replace(/\.\d+/, ''),
        isOwn ? 'this installation' : 'another',
        dispatchId ?? '',
      ])
      if (flags.json) printJson({ items })
      else
        print(
          rows.length > 0 ? table([['ISSUE', 'CLAIMED', 'BY', 'DISPATCH'], ...rows]) : 'No issue is claimed.',
        )
      return 0
    },
    { mayBeFirst: true, runsErrands: issue !== undefined },
  )
}
