import { Save } from 'lucide-react'
import { formatTime } from '../ui/format.ts'

export const Checkpoint = ({ digest, at }: { digest: string; at: string }) => (
  <p className="mark row muted small">
    <Save />
    <span className="grow">
      Checkpoint <code title={digest}>{digest.replace('sha256:', '').slice(0, 8)}</code>
    </span>
    <time>{formatTime(at)}</time>
  </p>
)
