import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { driverOptions } from '../../lib/db/driver-options.ts';
import { latestObjects } from '../../lib/matches/stored-objects.ts';
import { tools, useExchange } from '../taxii/client.ts';

const { server, admin, newCollection } = useExchange();

test.runIf(process.env.TEST_DATABASE_URL)('an object that is revised during a walk comes once', async () => {
  const db = postgres(server.databaseUrl, driverOptions);
  onTestFinished(() => db.end());
  const { id, path } = await newCollection();
  const objects = tools(2100);
  await admin.add(path, objects);
  const revised = [objects[0], objects.at(-1)].map((tool) => ({
    ...tool,
    modified: '2021-01-01T00:00:00.000Z',
  }));
  const seen = [];
  for await (const batch of latestObjects(db, id, ['tool'])) {
    if (seen.length === 0) expect((await admin.add(path, revised)).body.success_count).toBe(2);
    seen.push(...batch);
  }
  expect(seen.map(({ id }) => id).sort()).toEqual(objects.map(({ id }) => id).sort());
});
