import { execFile } from 'node:child_process';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { bin } from '../../../package.json';
import { buildFolder } from '../../support/paths.ts';
import { fieldName, type Shape, type Surface } from './shape.ts';

/** `options` are spelt like `-c, --collection <name>`, and `operands` like `<id> [...files]`. */
function shapeOfCommand(options: string[], operands = ''): Shape {
  const flags = options.flatMap((option) =>
    (option.match(/(?<=^|, )--?[\w-]+/g) ?? []).map((flag) => [
      `${flag}?`,
      /[<[]/.test(option) ? 'text' : 'switch',
    ]),
  );
  const places = (operands.match(/<.*?>|\[.*?\]/g) ?? []).flatMap((operand, at) => [
    [fieldName(`operand ${at + 1}`, operand.startsWith('<')), 'text'],
    ...(operand.includes('...') ? [['more operands?', 'text']] : []),
  ]);
  return { takes: { fields: Object.fromEntries([...places, ...flags]) } };
}

/** A help page for each command would take a hundred processes, so the programs hand over their tables. */
async function commands(): Promise<Surface> {
  const surface: Surface = {};
  const record = (program) => {
    for (const { name, options = {}, operands } of program.commands)
      surface[`${program.name} ${name}`] = shapeOfCommand(Object.keys(options), operands);
  };
  vi.doMock('../../../cli/terminal/program.ts', () => ({ runCli: record, runProgram: record }));
  await import('../../../runtimes/bin/parapet.ts');
  await import('../../../runtimes/bin/taxii-server.ts');
  await import('../../../runtimes/bin/taxii-cli.ts');
  await import('../../../cli/parapet-cli.ts');
  return surface;
}

export async function programs(): Promise<Surface> {
  const topPages = Object.entries(bin).map(async ([program, file]) => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      join(buildFolder, basename(file)),
      '--help',
    ]);
    return [program, shapeOfCommand(stdout.match(/(?<=^ +)(-\w, )?--[\w-]+( <.*?>)?/gm) ?? [])];
  });
  return { ...Object.fromEntries(await Promise.all(topPages)), ...(await commands()) };
}
