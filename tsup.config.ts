import { defineConfig, type Options } from 'tsup';
import { panelPlugin } from './.scripts/bundle-panel.ts';

const packaged: Options = {
  entry: {
    index: 'lib/index.ts',
    parapet: 'runtimes/bin/parapet.ts',
    'parapet-mcp': 'mcp/main.ts',
    'taxii-cli': 'runtimes/bin/taxii-cli.ts',
    'taxii-server': 'runtimes/bin/taxii-server.ts',
    'task-worker': 'runtimes/threads/worker.ts',
    'pglite-worker': 'runtimes/embedded/worker.ts',
  },
  format: 'esm',
  target: 'node20',
  // A command then loads only the packages that it uses, which halves the start of most.
  splitting: true,
  clean: ['!parapet-cli.js', '!types/**'],
  // Deno needs the `node:` prefix.
  removeNodeProtocol: false,
  esbuildPlugins: [panelPlugin],
};

// Copied away from package.json, a `.js` file is CommonJS to Node 20. This one is valid either way.
const standalone: Options = {
  entry: { 'parapet-cli': 'cli/parapet-cli.ts' },
  format: 'iife',
  target: 'node20',
  outExtension: () => ({ js: '.js' }),
  noExternal: [/^(?!node:)/],
  // It reads only Unicode, and the tables of the East Asian encodings would more than double it.
  esbuildOptions(options) {
    options.alias = { '@exodus/bytes/encoding-browser.js': '@exodus/bytes/encoding-lite.js' };
  },
  removeNodeProtocol: false,
  banner: {
    js: "import('node:module').then(({ createRequire }) => { const require = createRequire(process.execPath);",
  },
  footer: { js: '});' },
};

export default defineConfig([packaged, standalone]);
