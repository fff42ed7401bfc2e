import {
  cancelAndKill,
  evictAndResume,
  limitPods,
  limitVms,
  POD_RESOURCES,
  runOnMachines,
  runUnderQuota,
  VM_RESOURCES,
} from './cloud/drills.ts'
import { runFromImage } from './cloud/image-drill.ts'
import { raceInstallations, stayInsideLimits } from './forges/drills.ts'
import { landUnderFire } from './landing/drills.ts'
import { startCompute } from './support/cloud/compute.ts'
import { startCloudFleet } from './support/cloud/fleet.ts'
import { startKubernetes } from './support/cloud/kubernetes.ts'
import { giteaPath, startGitea } from './support/forges/gitea.ts'
import { startGitHub } from './support/forges/github.ts'
import { missingForKubernetes } from './support/other-programs.ts'

const fleetIn = (startCloud) => async () => {
  const fleet = await startCloudFleet(startCloud, { admissions: 1 })
  return { ...fleet, stop: fleet.close }
}
const [onVms, onPods] = [fleetIn(startCompute), fleetIn(startKubernetes)]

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
    ['15 children on 15 VMs', onVms, (fleet) => runOnMachines(fleet, 15)],
    ...VM_RESOURCES.map((resource) => [
      `15 children, with ${resource} for 6 VMs`,
      onVms,
      (fleet) => runUnderQuota(fleet, limitVms(fleet, resource, 6), 15),
    ]),
  ],
  kubernetes: [
    ['15 children on 15 Pods', onPods, (fleet) => runOnMachines(fleet, 15)],
    ...POD_RESOURCES.map((resource) => [
      `15 children, with ${resource} for 6 Pods`,
      onPods,
      (fleet) => runUnderQuota(fleet, limitPods(fleet, resource, 6), 15),
    ]),
    ['Two evictions and a lost node', onPods, evictAndResume],
    ['A cancel, and a worker killed at each kind of write', onPods, (fleet) => cancelAndKill(fleet, 15)],
  ],
  image: [['The demo, from the built image', () => ({}), runFromImage]],
}

const groups = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DRILLS)
if (groups.some((group) => !DRILLS[group])) throw new Error(`The drills are ${Object.keys(DRILLS)}.`)
if ((groups.includes('forges') || groups.includes('land')) && !giteaPath)
  throw new Error('These drills need gitea on PATH or in GITEA.')
if (groups.includes('kubernetes') && missingForKubernetes)
  throw new Error(`These drills need ${missingForKubernetes} on PATH.`)

for (const [name, start, drill] of groups.flatMap((group) => DRILLS[group])) {
  const [subject, startedAt] = [await start(), Date.now()]
  const figures = await drill(subject).finally(subject.stop)
  console.log(name, { ...figures, seconds: Math.round((Date.now() - startedAt) / 1000) })
}
