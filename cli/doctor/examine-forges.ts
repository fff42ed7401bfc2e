import { locate } from '../../shared/config/repositories.ts'
import { checkLabels } from '../../shared/forges/backlog.ts'
import { checkPublishing } from '../../shared/forges/check-access.ts'
import { Forges } from '../../shared/forges/forges.ts'
import { UNCOUNTED } from '../../shared/forges/transport/allowance.ts'
import { committerOf } from '../../shared/git/identity.ts'
import { checkSigning } from '../../shared/git/merge.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { withTeardown } from '../fleet/teardown.ts'
import type { Settings } from '../input/settings.ts'
import { examine, type Finding } from './finding.ts'
import { makeScratchFolder } from './scratch-fleet.ts'

/** Whether work on each of the config's repositories could be signed and published. */
export function examineForges({ config, env }: Settings): Promise<Finding>[] {
  const forges = new Forges(config, env, UNCOUNTED)
  return config.repositories.flatMap(({ url, signingKey, watch }) => {
    const location = locate(config, url)
    if (!location && !signingKey) return []
    const look = () =>
      withTeardown(async (defer) => {
        const mirror = new Mirrors(await makeScratchFolder(defer), forges.gitEnv, (url) =>
          committerOf(config, url),
        ).of(url)
        await checkSigning(mirror)
        if (!location) return 'Its key can sign commits.'
        const limits = await checkPublishing(forges, mirror, url, { worksIssues: watch !== undefined })
        await checkLabels(forges.open(url).issues, watch?.labels ?? [], 'watch.labels')
        return [
          `With ${forges.nameCredentials(url)}, work can be pushed and pull requests opened.`,
          ...limits,
        ].join('\n')
      })
    return examine(location?.key ?? hideUrlCredentials(url), look)
  })
}
