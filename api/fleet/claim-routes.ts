import { getBreak, orderBreak } from '../../db/forges/breaks.ts'
import { findOwnClaims } from '../../db/forges/claims.ts'
import { toPage } from '../../db/store/sql.ts'
import { type BreakReceipt, breakReceipt, breakRequest, claimView } from '../../shared/contracts/claims.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { checkAccess } from '../../shared/forges/check-access.ts'
import { findClaimRef, readClaimRefs } from '../../shared/git/claim-refs.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'

const toReceipt = ({ id, isDone, error }: BreakReceipt): BreakReceipt => ({ id, isDone, error })

export function claimRoutes(app: App, { store, forges, mirrors }: ApiContext): void {
  const { db } = store

  async function reach(repository: string) {
    await checkAccess(forges, repository)
    return mirrors.of(repository)
  }

  route(app, 'GET /fleet/claims', {
    summary: "Every installation's claims on a repository, as its forge has them",
    query: pageRequest.extend({ repository: breakRequest.shape.repository }),
    returns: pageOf(claimView),
    handle: async ({ query }) => {
      const all = await readClaimRefs(await reach(query.repository), query.repository)
      const claims = all.filter(({ issue }) => issue > (query.cursor ?? 0))
      const commits = claims.map(({ commit }) => commit)
      const own = new Set((await findOwnClaims(db, commits)).map(({ commit }) => commit))
      return toPage(
        claims,
        query,
        ({ issue }) => issue,
        (claim) => ({ ...claim, isOwn: own.has(claim.commit) }),
      )
    },
  })

  route(app, 'POST /fleet/claims/breaks', {
    summary: "Take away a claim, such as a dead installation's",
    body: breakRequest,
    returns: breakReceipt,
    status: 202,
    handle: async ({ body: { repository, issue, commit: expected } }) => {
      const commit = await findClaimRef(await reach(repository), repository, issue)
      if (!commit) throw new OxfleetError('not_claimed', `Issue #${issue} is not claimed.`)
      if (commit !== (expected ?? commit))
        throw new OxfleetError('claim_changed', `Issue #${issue} has another claim by now.`)
      const [own] = await findOwnClaims(db, [commit])
      if (own?.state === 'wanted' || own?.state === 'held') {
        throw new OxfleetError(
          'claim_in_use',
          `This installation is working on issue #${issue}. Cancel ${own.childId ?? own.dispatchId} instead.`,
        )
      }
      return toReceipt(await orderBreak(store, { repository, issue, commit }))
    },
  })

  route(app, 'GET /fleet/claims/breaks/:id', {
    summary: 'Whether a claim has been broken',
    returns: breakReceipt,
    handle: async ({ id }) => toReceipt(await getBreak(db, id)),
  })
}
