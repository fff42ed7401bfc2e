/** Leaves out the host that a retry should avoid, as long as another can take leases. Admission and placement must agree. */
export function avoidHost<Host extends { id: string; shortage: unknown }>(
  hosts: Host[],
  avoidHostId: string | null | undefined,
): Host[] {
  const others = hosts.filter(({ id }) => id !== avoidHostId)
  return others.some(({ shortage }) => !shortage) ? others : hosts
}
