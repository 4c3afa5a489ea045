import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withEmbedded } from '../../support/databases.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { runProgram, useServer } from '../../support/server.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { newWork } from '../../support/triage.ts';
import { clientOf } from '../../taxii/v1/client.ts';
import { block } from '../../taxii/v1/messages.ts';
import { collectionRow, openTaxiiDatabase } from '../../taxii/v1/rows.ts';
import { everyTable } from './mounted.ts';

const server = useServer({ embedded: true, ownProcess: true, env: { SVC_LOG: 'debug' } });

function hosts(count: number, ...ports: number[]) {
  const addressOf = (n) => `10.0.${n >> 8}.${n & 255}`;
  const open = ports.map((port) => nmapPort(port));
  return nmapReport(
    ...Array.from({ length: count }, (_, n) => nmapHost({ address: addressOf(n), ports: open })),
  );
}

/** The upload was stored before the change began, and is listed for removal. */
const tables = () => withEmbedded(server.dataDir, (db) => everyTable(db, ['tracker_loose_files']));

test('after kill -9 amid an import, the next program to open the database finds every table as it was', async () => {
  const owner = await setUpOwner(server);
  const [work, other] = [await newWork(owner), await newWork(owner)];
  await work.ingest(hosts(50, 22));
  await server.kill('SIGTERM');
  const before = await tables();
  await server.restart();

  const importing = work.ingest(hosts(8000, 22, 80, 443, 8080)).catch(() => 'cut off');
  await server.program.waitFor(/a long change goes on in pieces[^\n]*tracker_assets/);
  await owner.post(`${other.path}/phases`, { name: 'Meanwhile' });
  await server.kill();
  expect(await importing).toBe('cut off');
  expect((await tables()).tracker_assets.length).toBeGreaterThan(50);

  const { code, stdout, stderr } = await runProgram(['migrate', '--data-dir', server.dataDir]);
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('left unfinished')]);
  const acknowledged = expect.stringContaining('Meanwhile');
  const after = await tables();
  for (const table of ['tracker_phases', 'tracker_audit_log']) {
    expect(after[table]).toContainEqual(acknowledged);
    after[table] = after[table].filter((row) => !row.includes('Meanwhile'));
  }
  expect(after).toEqual(before);
});

describe('amid a long TAXII 1 message', () => {
  const hub = useServer(async () => ({
    embedded: true,
    ownProcess: true,
    seedSql: await openTaxiiDatabase(collectionRow('busy'), collectionRow('quiet')),
  }));
  // PostgreSQL names a temporary table's files so.
  const parts = () =>
    readdirSync(join(hub.dataDir, 'database', 'base'), { recursive: true }).filter((name) =>
      /\/t\d+_\d+/.test(name),
    );

  test('its parts are removed too', async () => {
    const v1 = clientOf(hub, 'admin');
    const blocks = Array(90).fill(block(`<a>${'a'.repeat(1024 * 1024)}</a>`));
    const sending = v1.push(['busy'], blocks).catch(() => 'cut off');
    await expect.poll(parts).not.toEqual([]);
    await v1.fill('quiet', ['meanwhile']);
    await hub.kill();
    expect(await sending).toBe('cut off');
    expect(parts()).not.toEqual([]);

    expect((await runProgram(['migrate', '--data-dir', hub.dataDir])).code).toBe(0);
    expect(parts()).toEqual([]);
  });
});
