import { basename, dirname, resolve } from 'node:path'
import { type DispatchRequest, dispatchRequest } from '../shared/contracts/dispatch-request.ts'
import { OxfleetError } from '../shared/errors.ts'
import { readTasks } from '../shared/files/tasks/read-tasks.ts'
import { parse } from '../shared/parse.ts'
import { readDataFile } from './read-data-file.ts'
import { findUpward, locateRepository } from './settings.ts'
import { notify } from './terminal.ts'

export interface Overrides {
  repo?: string
  concurrency?: number
  costCeiling?: number
  taskCostCeiling?: number
  goal?: string
}

export const currentRepository = (): string => dirname(findUpward('.git') ?? resolve('.git'))

/** The dispatch request that a file and the flags make together. With no repository named, it is the one we are in. */
export function readTaskFile(path: string, flags: Overrides): DispatchRequest {
  if (flags.repo === '') throw new OxfleetError('bad_usage', '--repo is empty.')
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
        repository: flags.repo ? locateRepository(flags.repo, '.') : (inFile ?? currentRepository()),
        goalId: flags.goal ?? file.goalId,
        concurrency: flags.concurrency ?? file.concurrency,
        costCeilingUsd: flags.costCeiling ?? file.costCeilingUsd,
        taskCostCeilingUsd: flags.taskCostCeiling ?? file.taskCostCeilingUsd,
      }
      return parse(dispatchRequest, request, 'invalid_request')
    },
  )
}
