// Bundles the web panel into lib/panel/assets.ts, so that every runtime serves it from memory.
import { basename } from 'node:path';
import { build } from 'esbuild';
import type { Options } from 'tsup';

async function bundlePanel(): Promise<Record<string, string>> {
  const { outputFiles } = await build({
    entryPoints: ['lib/panel/app/main.tsx', 'lib/panel/app/icon.svg'],
    loader: { '.svg': 'copy' },
    entryNames: '[name]-[hash]',
    chunkNames: 'part-[hash]',
    outdir: 'panel',
    write: false,
    bundle: true,
    // This build brings its own Buffer. The servers have one, and on Deno the copy does not work.
    alias: { 'csv-parse/sync': 'csv-parse/browser/esm/sync' },
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
  });
  const files = outputFiles.map(({ path, text }) => [basename(path), text] as const);
  // The entry's style sheet already holds those of the parts.
  return Object.fromEntries(files.filter(([name]) => !/^part-.*\.css$/.test(name)));
}

export const panelPlugin: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'panel',
  setup(bundler) {
    let assets: Promise<Record<string, string>> | undefined;
    bundler.onLoad({ filter: /lib[\\/]panel[\\/]assets\.ts$/ }, async () => {
      assets ??= bundlePanel();
      return { contents: `export const assets = ${JSON.stringify(await assets)};` };
    });
  },
};
