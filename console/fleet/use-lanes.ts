import { keepPreviousData, useQuery } from '@tanstack/react-query'
import type { Page } from '../../shared/contracts/http.ts'
import type { LaneView } from '../../shared/contracts/lanes.ts'
import { get } from '../client/request.ts'

/** The lanes as they stand, with their usage over the last minutes. Summing all of it each time would be slow. */
export const useLanes = (minutes: number) =>
  useQuery({
    queryKey: ['lanes', minutes],
    queryFn({ signal }) {
      const since = new Date(Date.now() - minutes * 60_000).toISOString()
      return get<Page<LaneView>>(`/fleet/lanes?limit=1000&since=${since}`, signal)
    },
    refetchInterval: minutes > 60 ? 10_000 : 2000,
    placeholderData: keepPreviousData,
  })
