import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import { ADMIN_SQL } from '../../taxii/client.ts';
import { clientOf, responses, sync } from '../../taxii/v1/client.ts';

// The core tests run again here, so that each response they provoke meets the schema below.
for (const file of readdirSync(new URL('../../taxii/v1', import.meta.url))) {
  if (file.endsWith('.test.ts')) describe(file, () => import(/* @vite-ignore */ `../../taxii/v1/${file}`));
}

const folder = sharedData('stix', 'stix1');

function sample(name: string) {
  const bytes = readFileSync(join(folder, name));
  return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
}

function canonical(input: string) {
  return execFileSync('xmllint', ['--nonet', '--c14n', '-'], {
    input,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
}

describe('real documents', () => {
  const server = useServer({ accountsSql: ADMIN_SQL });
  const admin = clientOf(server, 'admin', 'admin-pass');
  beforeAll(() =>
    sync(
      server,
      `
      services:
        - { id: inbox, type: INBOX, properties: { path: /inbox } }
        - { id: poll, type: POLL, properties: { path: /poll } }
      collections:
        - { name: samples, service_ids: [inbox, poll] }`,
    ),
  );

  test.each(readdirSync(folder).filter((name) => /\.xml(\.gz)?$/.test(name)))(
    '%s comes back from a poll as the same XML',
    async (name) => {
      const document = sample(name);
      await admin.fill('samples', [document.replace(/^\uFEFF?<\?xml\s[^>]*>/, '')]);
      const { contents } = await admin.poll('samples');
      expect(canonical(contents.at(-1) as string)).toBe(canonical(document));
    },
  );
});

test('every response passes the official schema', () => {
  const scratch = scratchFolder();
  const files = responses.map((response, n) => {
    const emptied = response.replace(
      /<taxii_11:Content>.*?<\/taxii_11:Content>(?=<taxii_11:Timestamp_Label>)/gs,
      '<taxii_11:Content/>',
    );
    writeFileSync(join(scratch, `${n}.xml`), emptied);
    return `${n}.xml`;
  });
  const schema = sharedData('taxii1-xsd', 'TAXII_XMLMessageBinding_Schema.xsd');
  const { status, stderr, error } = spawnSync(
    'xmllint',
    ['--nonet', '--noout', '--schema', schema, ...files],
    { cwd: scratch, encoding: 'utf8' },
  );
  expect(error).toBeUndefined();
  expect(stderr.split('\n').filter((line) => line && !line.endsWith(' validates'))).toEqual([]);
  expect(status).toBe(0);
  expect(new Set(responses.map((response) => /^<taxii_11:(\w+)/.exec(response)?.[1]))).toEqual(
    new Set([
      'Discovery_Response',
      'Collection_Information_Response',
      'Subscription_Management_Response',
      'Poll_Response',
      'Status_Message',
    ]),
  );
});
