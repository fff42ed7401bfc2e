import { giteaPath, startGitea } from '../support/forges/gitea.ts'
import { startGitHub } from '../support/forges/github.ts'
import { raceInstallations, stayInsideLimits } from './drills.ts'

if (!giteaPath) throw new Error('The drills need gitea on PATH or in GITEA.')

for (const [name, start, drill] of [
  ['Two installations, 60 issues, Gitea', startGitea, (forge) => raceInstallations(forge, 60)],
  ['200 issues, a metered GitHub', startGitHub, (forge) => stayInsideLimits(forge, 200, { speed: 20 })],
]) {
  const [forge, startedAt] = [await start(), Date.now()]
  const figures = await drill(forge).finally(forge.stop)
  console.log(name, { ...figures, seconds: Math.round((Date.now() - startedAt) / 1000) })
}
