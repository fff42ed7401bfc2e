import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Each file runs a fleet of its own, with real servers and harnesses. Much of their time is spent waiting.
    maxWorkers: 3,
    // These only end a hang. Beside two other fleets, a test takes over three times as long as it does alone.
    testTimeout: 420_000,
    hookTimeout: 420_000,
  },
})
