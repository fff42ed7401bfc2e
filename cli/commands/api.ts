import { advertiseServer } from '../data-folder.ts'
import { readLaneKeys } from '../fleet/lane-keys.ts'
import { openControlPlane } from '../fleet/open-control-plane.ts'
import { runApi, warnOfInertSettings } from '../fleet/run-api.ts'
import type { CommonFlags } from '../settings.ts'
import { serve, serviceUrls } from './serve.ts'

export const api = (flags: CommonFlags) =>
  serve(flags, async (defer, settings, log) => {
    const laneKeys = readLaneKeys(settings.config, settings.env)
    warnOfInertSettings(settings.config)
    const context = await openControlPlane(defer, settings, serviceUrls(settings), log)
    const { url } = await runApi(defer, context, { settings, flags, laneKeys })
    defer(await advertiseServer(settings.dataDir, url))
    log.info({ url }, 'the API is ready')
  })
