import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { catalogueFor } from '../../../lib/tracker/checks/catalogue.ts';
import { sharedData } from '../../support/public-data.ts';

const rows = readFileSync(sharedData('check-refs.tsv'), 'utf8')
  .split('\n')
  .map((line) => line.split('\t'));

test.each([
  ['url', 'WSTG', 97],
  ['api', 'API Security Top 10', 10],
  ['mobile', 'MASVS', 24],
] as const)('the %s catalogue has the identifiers of %s, under titles of our own', (kind, standard, size) => {
  const published = rows.filter(([name]) => name === standard);
  const checks = catalogueFor(kind);
  expect(checks).toHaveLength(size);
  expect(checks.map(({ ref }) => ref)).toEqual(published.map(([, , id]) => id));

  const theirs = new Set(published.map(([, , , , title]) => title.toLowerCase()));
  expect(checks.filter(({ title }) => theirs.has(title.toLowerCase()))).toEqual([]);
});
