import { basename, dirname } from 'node:path'
import { type DispatchRequest, dispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { readTasks } from '../../shared/files/tasks/read-tasks.ts'
import { notify } from '../output/terminal.ts'
import { currentRepository, findForgeRepository, locateGiven, locateRepository } from './find-repository.ts'
import { readDataFile } from './read-files.ts'

export interface Overrides {
  repo?: string
  concurrency?: number
  costCeiling?: number
  taskCostCeiling?: number
  goal?: string
  review?: boolean
  land?: boolean
  harness?: string
}

/** The dispatch request that a file and the flags make together. With no repository named, it is the one we are in. */
export function readTaskFile(path: string, flags: Overrides): DispatchRequest {
  const given = flags.repo === undefined ? undefined : locateGiven(flags.repo)
  return readDataFile(
    path,
    (text) => readTasks(text, basename(path)),
    ({ data: file, notes }) => {
      for (const note of notes) notify(`${path}: ${note}`)
      const inFile =
        typeof file.repository === 'string' && file.repository
          ? locateRepository(file.repository, dirname(path))
          : file.repository
      const request = {
        ...file,
        repository: given ?? inFile ?? currentRepository(),
        goalId: flags.goal ?? file.goalId,
        review: flags.review === false ? false : file.review || (flags.review ?? file.review),
        land: flags.land ?? file.land,
        harness: flags.harness ?? file.harness,
        concurrency: flags.concurrency ?? file.concurrency,
        costCeilingUsd: flags.costCeiling ?? file.costCeilingUsd,
        taskCostCeilingUsd: flags.taskCostCeiling ?? file.taskCostCeilingUsd,
      }
      return parse(dispatchRequest, request, 'invalid_request')
    },
  )
}

export interface BacklogFlags {
  label?: string[]
  allIssues?: boolean
  limit?: number
  prove?: boolean
  base?: string
  validate?: string[]
  profile?: string
}

export async function toBacklogRequest(flags: BacklogFlags & Overrides): Promise<DispatchRequest> {
  if (flags.allIssues && flags.label)
    throw new OxfleetError('bad_usage', 'Give --label or --all-issues, not both.')
  const request = {
    repository: await findForgeRepository(flags.repo),
    backlog: { labels: flags.allIssues ? [] : flags.label, limit: flags.limit, prove: flags.prove },
    baseRef: flags.base,
    validate: flags.validate,
    profile: flags.profile,
    goalId: flags.goal,
    review: flags.review,
    land: flags.land,
    harness: flags.harness,
    concurrency: flags.concurrency,
    costCeilingUsd: flags.costCeiling,
    taskCostCeilingUsd: flags.taskCostCeiling,
  }
  return parse(dispatchRequest, request, 'invalid_request')
}
