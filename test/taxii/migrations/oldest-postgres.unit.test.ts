import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../../support/paths.ts';

/** What 9.5, the oldest release that CI can install, accepts and 9.4 does not. Each has an example. */
const NEWER_THAN_9_4: [RegExp, string][] = [
  [/\bon\s+conflict\b/i, 'insert into t values (1) ON CONFLICT do nothing'],
  [/\bskip\s+locked\b/i, 'select 1 for update skip locked'],
  [/\b(index(\s+concurrently)?|sequence|view)\s+if\s+not\s+exists\b/i, 'create unique index if not exists i'],
  [/\barray_positions?\s*\(/i, 'array_position(a, 1)'],
  [
    /\b(to_jsonb|jsonb_(build_\w+|object|object_agg|agg|set|pretty|concat)|jsonb?_strip_nulls)\s*\(/i,
    'jsonb_build_object()',
  ],
  [/::jsonb\s*(\|\||#-|-\s)/i, 'a::jsonb || b'],
  [/\bto_regclass\s*\((?!\s*'[^']*'\s*\)|[^)]*::cstring\))/i, 'to_regclass($1::text)'],
  [/\b(grouping\s+sets|(rollup|cube)\s*\(|tablesample|using\s+brin)/i, 'group by rollup (a)'],
  [/\bset\s*\([^)]*\)\s*=\s*\(\s*select\b/i, 'update t set (a, b) = (select 1, 2)'],
  [/\b(row\s+level\s+security|create\s+policy|set\s+(un)?logged)\b/i, 'alter table t set logged'],
  [/::reg(namespace|role)\b/i, `'public'::regnamespace`],
];

/** Comments may name what the SQL has to do without. */
function withoutComments(path: string) {
  return readFileSync(path, 'utf8').replace(/^\s*(\/\/|\/?\*(\*|\/| )).*$/gm, '');
}

const sources = ['lib/taxii', 'lib/sign-in', 'lib/db'].flatMap((folder) =>
  readdirSync(join(projectRoot, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => ({ file: join(folder, file), text: withoutComments(join(projectRoot, folder, file)) })),
);

test.each(NEWER_THAN_9_4)('no SQL of the exchange matches %s', (pattern, example) => {
  expect(example).toMatch(pattern);
  expect(sources.some(({ text }) => text.includes('from opentaxii_stixobject'))).toBe(true);
  expect(sources.filter(({ text }) => pattern.test(text)).map(({ file }) => file)).toEqual([]);
});
