import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { useServer } from '../../support/server.ts';
import { apiClient } from '../../support/tracker.ts';

const server = useServer();

test('every vector of cvss31.tsv gets its three scores', async () => {
  const [, ...rows] = readFileSync(sharedData('cvss31.tsv'), 'utf8').trim().split(/\r?\n/);
  expect(rows).toHaveLength(3592);
  const anyone = apiClient(server);
  for (const row of rows) {
    const [vector, ...scores] = row.split('\t');
    const [base_score, temporal_score, environmental_score] = scores.map(Number);
    const score = /\/([CIA]R|M[A-Z]+):[^X]/.test(vector) ? environmental_score : temporal_score;
    expect(await anyone.get(`/cvss/score?vector=${vector}`)).toMatchObject({
      vector,
      base_score,
      temporal_score,
      environmental_score,
      score,
    });
  }
}, 120_000);

test('every vector of cvss40.tsv gets its score', async () => {
  const [, ...rows] = readFileSync(sharedData('cvss40.tsv'), 'utf8').trim().split(/\r?\n/);
  expect(rows).toHaveLength(2000);
  const anyone = apiClient(server);
  for (const row of rows) {
    const [vector, score] = row.split('\t');
    expect(await anyone.get(`/cvss/score?vector=${vector}`)).toMatchObject({ vector, score: Number(score) });
  }
}, 120_000);
