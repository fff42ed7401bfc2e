import { findOnPath } from '../../cli/services/executables.ts'

export const actionlintPath = process.env.ACTIONLINT || (await findOnPath('actionlint', process.env))
export const pgbouncerPath = process.env.PGBOUNCER || (await findOnPath('pgbouncer', process.env))
