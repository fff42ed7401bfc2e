import { RESOURCES, runOnVms, runUnderQuota } from './cloud/drills.ts'
import { raceInstallations, stayInsideLimits } from './forges/drills.ts'
import { landUnderFire } from './landing/drills.ts'
import { startCloudFleet } from './support/cloud/fleet.ts'
import { giteaPath, startGitea } from './support/forges/gitea.ts'
import { startGitHub } from './support/forges/github.ts'

const startCloud = async () => {
  const fleet = await startCloudFleet({ admissions: 1 })
  return { ...fleet, stop: fleet.close }
}

const DRILLS = {
  forges: [
    ['Two installations, 60 issues, Gitea', startGitea, (forge) => raceInstallations(forge, 60)],
    [
      '200 issues, a metered GitHub',
      startGitHub,
      (forge) => stayInsideLimits(forge, 200, { speed: 20, faultEvery: 100, polls: 20 }),
    ],
  ],
  land: [
    ['200 tasks, a plain repository', () => ({}), () => landUnderFire(undefined, 200)],
    ['200 tasks, Gitea', startGitea, (forge) => landUnderFire(forge, 200)],
  ],
  cloud: [
    ['15 children on 15 VMs', startCloud, (fleet) => runOnVms(fleet, 15)],
    ...RESOURCES.map((resource) => [
      `15 children, with ${resource} for 6 VMs`,
      startCloud,
      (fleet) => runUnderQuota(fleet, resource, { room: 6, count: 15 }),
    ]),
  ],
}

const groups = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DRILLS)
if (groups.some((group) => !DRILLS[group])) throw new Error(`The drills are ${Object.keys(DRILLS)}.`)
if (groups.some((group) => group !== 'cloud') && !giteaPath)
  throw new Error('These drills need gitea on PATH or in GITEA.')

for (const [name, start, drill] of groups.flatMap((group) => DRILLS[group])) {
  const [subject, startedAt] = [await start(), Date.now()]
  const figures = await drill(subject).finally(subject.stop)
  console.log(name, { ...figures, seconds: Math.round((Date.now() - startedAt) / 1000) })
}
