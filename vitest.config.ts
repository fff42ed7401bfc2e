import { defineConfig } from 'vitest/config'

const withServers = {
  globalSetup: 'test/support/global-setup.ts',
  // Each file runs a fleet of its own, with real servers and harnesses. Much of their time is spent waiting.
  maxWorkers: 3,
  // These only end a hang. Beside two other fleets, a test takes over three times as long as it does alone.
  testTimeout: 420_000,
  hookTimeout: 420_000,
  sequence: { groupOrder: 1 },
}
const [UNIT, LONG] = ['test/unit/**/*.test.ts', 'test/**/*.long.test.ts']

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: [UNIT], maxWorkers: 2, isolate: false, testTimeout: 120_000 } },
      {
        test: {
          name: 'fleet',
          include: ['test/**/*.test.ts'],
          exclude: [UNIT, LONG, '**/node_modules'],
          ...withServers,
        },
      },
      { test: { name: 'long', include: [LONG], ...withServers } },
    ],
  },
})
