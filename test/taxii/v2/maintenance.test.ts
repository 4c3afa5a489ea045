import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { expect, test } from 'vitest';
import { maintainTaxii, migrateTaxii } from '../../../lib/taxii/index.ts';
import { poolOver } from '../../../runtimes/embedded/socket.ts';
import { copyEmptyDatabase } from '../../support/databases.ts';
import { scratchFolder } from '../../support/paths.ts';

test('statuses are kept for a day and then removed, whatever the time zone', async ({ onTestFinished }) => {
  const folder = scratchFolder();
  await copyEmptyDatabase(folder);
  const pglite = await PGlite.create(join(folder, 'database'));
  const db = poolOver(async (messages) => (await pglite.execProtocolRaw(messages)).slice(), false);
  onTestFinished(() => db.end().then(() => pglite.close()));

  await migrateTaxii(db);
  await db`set time zone 'Asia/Tokyo'`;
  await db`
    insert into opentaxii_job (id, total_count, completed_timestamp)
    select md5(hours::text)::uuid, hours, now() at time zone 'utc' - hours * interval '1 hour'
    from generate_series(23, 523, 2) hours`;
  await maintainTaxii(db);
  expect([...(await db`select total_count as hours from opentaxii_job`)]).toEqual([{ hours: 23 }]);
});
