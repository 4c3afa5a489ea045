import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { driverOptions } from '../../lib/db/driver-options.ts';
import { countsOf } from '../../lib/matches/counts.ts';
import { useExchange } from '../taxii/client.ts';
import { indicator } from './both-services.ts';

const { server, admin, newCollection } = useExchange();

test.runIf(process.env.TEST_DATABASE_URL)(
  'kept counts end when a date passes, or after an hour',
  async () => {
    const db = postgres(server.databaseUrl, driverOptions);
    onTestFinished(() => db.end());
    const { id, path } = await newCollection();
    const at = (time) => `2030-01-01T${time}:00.000Z`;
    const named = (dates?) => indicator("[domain-name:value = 'a.example']", dates);
    const objects = Array.from({ length: 2100 }, () => named());
    await admin.add(path, [...objects, named({ valid_from: at('00:10'), valid_until: at('00:20') })]);
    const searchedAt = async (time) =>
      (await countsOf(db, db, { collectionId: id, ceiling: undefined, now: at(time) })).searched;

    expect(await searchedAt('00:00')).toBe(2100);
    expect(await searchedAt('00:10')).toBe(2101);
    expect(await searchedAt('00:20')).toBe(2100);
    // As another program would.
    await db`delete from opentaxii_stixobject where id = ${objects[0].id}`;
    expect(await searchedAt('01:19')).toBe(2100);
    expect(await searchedAt('01:20')).toBe(2099);
  },
);
