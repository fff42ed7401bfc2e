import { startAdmission } from './admission/start-admission.ts'
import { startForge } from './forge/start-forge.ts'
import { startMonitoring } from './monitoring/start-monitoring.ts'
import { startProvisioning } from './provisioning/start-provisioning.ts'

/** Each role has queues of its own. Any number of each may run, in one process or in many. */
export const ROLES = {
  admission: startAdmission,
  provisioning: startProvisioning,
  monitoring: startMonitoring,
  forge: startForge,
}
