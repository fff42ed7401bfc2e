import { defineConfig } from 'vite'

export default defineConfig({
  base: '/chat/',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    // The content security policy allows no font that is inlined.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      onLog: (level, log, pass) => log.code === 'MODULE_LEVEL_DIRECTIVE' || pass(level, log),
    },
  },
})
