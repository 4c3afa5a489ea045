import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot, scratchFolder } from '../support/paths.ts';

/** Runs a checker on one file, in a folder that holds the project's own configuration. */
function check(tool: string, args: string[], file: string, code: string) {
  const folder = scratchFolder();
  const linterFiles = readdirSync(projectRoot).filter((name) => /^\.?biome\.jsonc?$/.test(name));
  for (const name of [...linterFiles, '.gitignore', 'package.json', 'tsconfig.json', 'lib/tsconfig.json'])
    cpSync(join(projectRoot, name), join(folder, name));
  symlinkSync(join(projectRoot, 'node_modules'), join(folder, 'node_modules'));
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), code);
  const { status, stdout, stderr } = spawnSync(join(projectRoot, 'node_modules/.bin', tool), args, {
    cwd: folder,
  });
  return { passed: status === 0, output: `${stdout}${stderr}` };
}

const lintImport = (file: string, source: string) =>
  check('biome', ['lint', file], file, `import { a } from '${source}';\nexport const b = a;\n`);

test.each([
  ['lib/taxii/v2/a.ts', '../../tracker/index.ts'],
  ['lib/tracker/a.ts', '../taxii/index.ts'],
  ['lib/http/a.ts', '../taxii/index.ts'],
  ['lib/a.ts', 'node:fs'],
  ['lib/a.ts', '../runtimes/node.ts'],
  ['lib/tracker/a.ts', 'txml'],
  ['cli/a.ts', '../runtimes/host/serve.ts'],
])('%s may not import %s', (file, source) => {
  expect(lintImport(file, source)).toEqual({
    passed: false,
    output: expect.stringContaining('noRestrictedImports'),
  });
});

test.each([
  ['lib/taxii/a.ts', '../http/body.ts'],
  ['lib/xml/a.ts', 'txml'],
  ['runtimes/a.ts', 'node:fs'],
])('%s may import %s', (file, source) => {
  expect(lintImport(file, source).passed).toBe(true);
});

test("lib may not use a runtime's globals", () => {
  const code = 'export const a = [process, Buffer, Bun, Deno, Response];\n';
  expect(
    check('biome', ['lint', 'lib/a.ts'], 'lib/a.ts', code).output.match(/noRestrictedGlobals/g),
  ).toHaveLength(4);
  expect(check('tsc', ['-p', 'lib'], 'lib/a.ts', code).output.match(/(?<=Cannot find name ')\w+/g)).toEqual([
    'process',
    'Buffer',
    'Bun',
    'Deno',
  ]);
});
