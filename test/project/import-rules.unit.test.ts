import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot, scratchFolder } from '../support/paths.ts';

const CONFIGURATION = [
  '.biome.json',
  '.dependency-cruiser.js',
  '.gitignore',
  'package.json',
  'tsconfig.json',
  'lib/tsconfig.json',
];

/** Runs a checker on some files, in a folder that holds the project's own configuration. */
function check(tool, args, files) {
  const folder = scratchFolder();
  for (const name of CONFIGURATION) cpSync(join(projectRoot, name), join(folder, name));
  symlinkSync(join(projectRoot, 'node_modules'), join(folder, 'node_modules'));
  for (const [file, code] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), code);
  }
  return spawnSync(join(projectRoot, 'node_modules/.bin', tool), args, { cwd: folder, encoding: 'utf8' });
}

test('each import that goes the wrong way breaks its rule, and no other import does', () => {
  const imports = [
    ['lib/taxii/v2/a.ts', '../../tracker/one/z.ts', 'services-are-separate'],
    ['lib/tracker/two/a.ts', '../../taxii/one/z.ts', 'services-are-separate'],
    ['lib/http/a.ts', '../taxii/one/z.ts', 'shared-parts-know-no-service'],
    ['lib/core/a.ts', '../db/z.ts', 'core-imports-nothing'],
    ['lib/tracker/operations/a.ts', '../one/z.ts', 'operations-know-no-feature'],
    ['lib/panel/a.ts', '../../runtimes/one/z.ts', 'lib-is-portable'],
    ['lib/tracker/a.ts', 'txml', 'xml-is-checked'],
    ['cli/a.ts', '../runtimes/one/z.ts', 'clients-use-http'],
    ['runtimes/two/a.ts', '../../mcp/z.ts', 'server-needs-no-proxy'],
    ['lib/taxii/a.ts', '../db/z.ts'],
    ['lib/formats/xml/a.ts', 'txml'],
    ['runtimes/a.ts', 'node:fs'],
    ['lib/client/left/a.ts', '../right/z.ts'],
    ['lib/client/right/a.ts', '../left/z.ts'],
  ];
  const files = imports.flatMap(([file, source]) => [
    [file, `import type { A } from '${source}';`],
    ...(source.startsWith('.') ? [[join(file, '..', source), 'export type A = 1;']] : []),
  ]);
  const { stdout } = check('depcruise', ['-T', 'json', 'lib', 'runtimes', 'cli'], Object.fromEntries(files));
  const broken = JSON.parse(stdout).summary.violations.map(({ from, rule }) => `${from} ${rule.name}`);
  expect(broken.sort()).toEqual(
    [
      ...imports.filter(([, , rule]) => rule).map(([file, , rule]) => `${file} ${rule}`),
      'lib/client/left no-folder-circle',
      'lib/client/right no-folder-circle',
    ].sort(),
  );
});

test("lib may not import Node's modules", () => {
  const files = { 'lib/a.ts': "export { readFile } from 'node:fs';\n" };
  expect(check('biome', ['lint', 'lib/a.ts'], files).stderr).toContain('noNodejsModules');
});

test("lib may not use a runtime's globals", () => {
  const files = { 'lib/a.ts': 'export const a = [process, Buffer, Bun, Deno, Response];\n' };
  expect(check('biome', ['lint', 'lib/a.ts'], files).stderr.match(/noRestrictedGlobals/g)).toHaveLength(4);
  expect(check('tsc', ['-p', 'lib'], files).stdout.match(/(?<=Cannot find name ')\w+/g)).toEqual([
    'process',
    'Buffer',
    'Bun',
    'Deno',
  ]);
});
