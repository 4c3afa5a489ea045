import { expect, test } from 'vitest';
import { readCommandLine } from '../../cli/terminal/arguments.ts';

test.each([
  ['issue 1.0', false],
  ['issue 1.0 --no-pdf', true],
  ['issue --no-pdf 1.0', true],
])('a switch that begins with "no-" is set only if it is typed: %s', (line, isSet) => {
  const commands = [{ name: 'issue', summary: '', options: { '--no-pdf': '' }, run: async () => {} }];
  const { input } = readCommandLine(line.split(' '), { name: 'cli', summary: '', commands });
  expect([input.flag('no-pdf'), input.operands]).toEqual([isSet, ['1.0']]);
});
