import { once } from 'node:events'
import { lockDataFolder } from '../../cli/services/locks.ts'
import { startServices } from '../../cli/services/start-services.ts'

const [dataDir = '', holds] = process.argv.slice(2)
await lockDataFolder(dataDir)
const services =
  holds === 'services' ? await startServices({ dataDir, env: process.env, notify() {} }) : undefined

process.on('SIGINT', () => console.log('interrupted'))
console.log(`${services?.databaseUrl} ${services?.redisUrl}`)
await once(process.stdin.resume(), 'end')
await services?.stop()
