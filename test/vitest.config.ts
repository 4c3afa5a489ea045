import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// Generous, so that a busy machine makes the suite slow rather than red.
const timeouts = (ms: number) => ({
  isolate: false,
  execArgv: ['--liftoff-only'],
  testTimeout: ms,
  hookTimeout: ms,
  expect: { poll: { timeout: ms / 2 } },
});

export default defineConfig({
  root: fileURLToPath(new URL('..', import.meta.url)),
  test: {
    globalSetup: 'test/support/global-setup.ts',
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: ['test/wide/**', 'test/bench/**'],
          ...timeouts(180_000),
        },
      },
      { test: { name: 'wide', include: ['test/wide/**/*.test.ts'], ...timeouts(600_000) } },
    ],
  },
});
