import { Link } from 'wouter'
import type { SettingsView } from '../../shared/contracts/fleet.ts'
import { useLanes } from '../fleet/use-lanes.ts'
import { formatTime } from '../ui/format.ts'
import { Notice } from '../ui/notices.tsx'

/** Says when a message would not be answered at once, and what to do about it. */
export function LaneNotice({ settings: { noLane, chatLanes } }: { settings: SettingsView }) {
  const lanes = useLanes(0).data?.items.filter(({ name }) => chatLanes.includes(name)) ?? []
  if (noLane) return <Notice tone="warn">{noLane} Then start Oxfleet again.</Notice>
  if (lanes.length === 0 || lanes.some(({ state }) => state === 'ready' || state === 'probing')) return null

  const isOut = lanes.every(({ state }) => state === 'out')
  const [next] = lanes.flatMap(({ nextResetAt }) => nextResetAt ?? []).sort()
  return (
    <Notice tone="warn">
      <p>
        {isOut ? 'Every lane is out.' : 'Every lane is throttled. Your message goes first when one has room.'}{' '}
        {next && `The next chance is at ${formatTime(next)}. `}
        For more room, add a lane in oxfleet.yaml.{' '}
        <Link className="link" to="/fleet">
          See the lanes
        </Link>
      </p>
      {isOut &&
        lanes.flatMap(({ problems }) => problems).map(({ message }) => <p key={message}>{message}</p>)}
    </Notice>
  )
}
