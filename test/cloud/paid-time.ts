import { expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { until } from '../support/until.ts'

/** What a machine does when nobody pays for it, in any cloud. Its five minutes cost $0.005. */
export function itStopsWhenUnpaid(getFleet, { hasWarned, hasStopped }) {
  const leavePaid = (seconds) =>
    getFleet()
      .sql`update billing_intervals set "from" = now() - make_interval(secs => ${300 - seconds}) where cost is null`

  async function startWaitingChild() {
    const { api, cloud, workers } = getFleet()
    const script = '[ -f half ] && touch whole || { touch half; echo waiting; sleep 600; }'
    const { id } = await api.dispatch({ tasks: [sh('work', script)] })
    const [child] = await api.children(id)
    await until(async () => (await api.terminal(child.id)).includes('waiting'))
    await workers[0].stop('SIGKILL')
    return { id, child, machine: cloud.made[0] }
  }

  it('saves its work and stops when no worker renews its time, and costs no more than was held', async () => {
    const fleet = getFleet()
    const { api, cloud, workers } = fleet
    const { id, child, machine } = await startWaitingChild()
    await leavePaid(30)
    await until(() => hasStopped(cloud, machine))
    expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('half')
    const { receipts } = await api.get(`/chat/children/${child.id}/computer`)
    expect(receipts.find(({ operation }) => operation === 'stop').reason).not.toBe('host_lost')

    await fleet.age('3 hours')
    await workers[0].start()
    expect(fleet.repo.files((await api.finished(id)).child)).toContain('whole')
    await fleet.assertNothingLeaks()
    const [, first] = await fleet.machines('&all=true')
    expect(first.costUsd).toBe(0.005)
  })

  it('stops when the whole control plane is gone', async () => {
    const fleet = getFleet()
    const { api, apis, cloud, workers } = fleet
    const { id, child, machine } = await startWaitingChild()
    // With no API, it cannot store its work as it stops.
    await until(async () => (await api.get(`/chat/children/${child.id}/diff`)).includes('half'))
    await leavePaid(65)
    await until(() => hasWarned(cloud, machine))
    await apis[0].stop('SIGKILL')
    await until(() => hasStopped(cloud, machine))

    await Promise.all([apis[0].start(), workers[0].start()])
    expect((await api.finished(id)).dispatch.state).toBe('completed')
  })
}
