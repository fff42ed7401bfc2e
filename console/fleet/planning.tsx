import { Link } from 'wouter'
import type { FailureView, ProfileView } from '../../shared/contracts/stats.ts'
import { FIGURE_COLUMNS, formatTime } from '../ui/format.ts'
import { Listing } from '../ui/table.tsx'

export const Profiles = () => (
  <Listing<ProfileView>
    title="Profiles"
    path="/fleet/profiles"
    everyMs={10_000}
    whenEmpty="There is no profile."
    columns={{
      Name: ({ name }) => name,
      Capabilities: ({ capabilities }) => capabilities.join(', '),
      Model: ({ model }) => model,
      Leases: ({ leases, concurrency }) => (concurrency === null ? leases : `${leases} of ${concurrency}`),
      ...FIGURE_COLUMNS,
    }}
  />
)

export const Failures = () => (
  <Listing<FailureView>
    title="Latest failures"
    path="/fleet/failures"
    everyMs={10_000}
    whenEmpty="No failed child waits for you."
    columns={{
      Task: ({ id, taskId }) => (
        <Link className="link" to={`/child/${id}`}>
          {taskId}
        </Link>
      ),
      At: ({ finishedAt }) => finishedAt && formatTime(finishedAt),
      "Each attempt's cause": ({ attempts, error }) =>
        attempts.map((attempt) => (attempt.error ?? error)?.code).join(', '),
    }}
  />
)
