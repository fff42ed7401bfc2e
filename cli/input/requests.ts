import { basename, dirname } from 'node:path'
import { type DispatchRequest, dispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { addValidation } from '../../shared/files/tasks/add-validation.ts'
import { readTasks } from '../../shared/files/tasks/read-tasks.ts'
import { notify } from '../output/terminal.ts'
import { currentRepository, findForgeRepository, locateGiven, locateRepository } from './find-repository.ts'
import { nameFile, readDataFile, STDIN } from './read-files.ts'

export interface Overrides {
  repo?: string
  concurrency?: number
  costCeiling?: number
  taskCostCeiling?: number
  goal?: string
  review?: boolean
  land?: boolean
  harness?: string
  base?: string
  validate?: string[]
  profile?: string
  columns?: string
}

/** The flags win over the file. */
function applyFlags(file: Record<string, unknown>, flags: Overrides): DispatchRequest {
  const request = {
    ...addValidation(file, flags.validate),
    baseRef: flags.base ?? file.baseRef,
    profile: flags.profile ?? file.profile,
    goalId: flags.goal ?? file.goalId,
    review: flags.review === false ? false : file.review || (flags.review ?? file.review),
    land: flags.land ?? file.land,
    harness: flags.harness ?? file.harness,
    concurrency: flags.concurrency ?? file.concurrency,
    costCeilingUsd: flags.costCeiling ?? file.costCeilingUsd,
    taskCostCeilingUsd: flags.taskCostCeiling ?? file.taskCostCeilingUsd,
  }
  return parse(dispatchRequest, request, 'invalid_request')
}

/** The dispatch request that a file and the flags make together. With no repository named, it is the one we are in. */
export function readTaskFile(path: string, flags: Overrides): DispatchRequest {
  const given = flags.repo === undefined ? undefined : locateGiven(flags.repo)
  return readDataFile(
    path,
    (text) => readTasks(text, path === STDIN ? undefined : basename(path), flags.columns),
    ({ data: file, notes }) => {
      for (const note of notes) notify(`${nameFile(path)}: ${note}`)
      const inFile =
        typeof file.repository === 'string' && file.repository
          ? locateRepository(file.repository, dirname(path))
          : file.repository
      return applyFlags({ ...file, repository: given ?? inFile ?? currentRepository() }, flags)
    },
  )
}

export const toTasksRequest = (tasks: readonly object[], flags: Overrides): DispatchRequest =>
  applyFlags({ tasks, repository: locateGiven(flags.repo) }, flags)

export interface BacklogFlags {
  label?: string[]
  allIssues?: boolean
  limit?: number
  prove?: boolean
}

export async function toBacklogRequest(flags: BacklogFlags & Overrides): Promise<DispatchRequest> {
  if (flags.allIssues && flags.label)
    throw new OxfleetError('bad_usage', 'Give --label or --all-issues, not both.')
  const backlog = { labels: flags.allIssues ? [] : flags.label, limit: flags.limit, prove: flags.prove }
  return applyFlags({ repository: await findForgeRepository(flags.repo), backlog }, flags)
}
