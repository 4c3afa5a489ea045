import { expect, test, vi } from 'vitest';
import { tables } from '../../../lib/tracker/archive/tables/index.ts';
import { entriesOf, saved } from '../../backup/archives.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';
import { EVERY_STATEMENT, signal, useMounted, watched } from './mounted.ts';

const mounted = useMounted();

async function rowsIn({ bytes }) {
  const entries = await entriesOf(saved(bytes));
  return entries
    .filter(([name]) => /^rows\/(?!audit_log)/.test(name))
    .map(([name, lines]) => [name, String(lines)]);
}

test("an export is of one moment, and only its engagement's changes wait for it", async () => {
  const owner = await setUpOwner(mounted);
  const [work, other] = [await newWork(owner), await newWork(owner)];
  const hosts = Array.from({ length: 200 }, (_, n) =>
    nmapHost({ address: `192.0.2.${n}`, ports: [nmapPort(22)] }),
  );
  await work.ingest(nmapReport(...hosts));
  await work.ingest(scanOf(1, {}, { plugin: '200' }));
  const before = await rowsIn(await owner.send('GET', `${work.path}/export`));

  // It is stopped after the assets, and before the findings.
  const [reached, goOn] = [signal(), signal()];
  const exported = async (row) => {
    reached.give();
    await goOn.given;
    return row;
  };
  vi.spyOn(Object.assign(tables.ports, { exported: (row) => row }), 'exported').mockImplementation(exported);
  Object.assign(mounted.pace, EVERY_STATEMENT);
  const exporting = owner.send('GET', `${work.path}/export`);
  await reached.given;
  const own = watched(owner.post(`${work.path}/findings`, { title: 'Later' }));
  await owner.post(`${other.path}/findings`, { title: 'Elsewhere' });
  expect((await owner.get(`${work.path}/findings`)).total).toBe(2);
  await owner.get('/ready');
  expect(own.isAnswered).toBe(false);

  goOn.give();
  const rows = await rowsIn(await exporting);
  expect(rows).toEqual(before);
  expect(rows.find(([name]) => name.startsWith('rows/ports'))[1].match(/"port":22,/g)).toHaveLength(200);
  await own.reply;
});
