import { defineConfig } from 'tsup';

export default defineConfig({
  entry: {
    index: 'lib/index.ts',
    parapet: 'runtimes/host/parapet.ts',
    'taxii-cli': 'runtimes/host/taxii-cli.ts',
    'taxii-server': 'runtimes/host/taxii-server.ts',
    'pglite-worker': 'runtimes/host/embedded/worker.ts',
  },
  format: 'esm',
  target: 'node20',
  // One file an entry, so that a rebuild leaves nothing stale behind.
  splitting: false,
  // Deno needs the `node:` prefix.
  removeNodeProtocol: false,
});
