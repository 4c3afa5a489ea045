import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { useServer } from '../../support/server.ts';
import { allItems, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
  await newPentest(owner, { client: 'Globex Bank' });
});

test.each(['burp', 'nessus', 'nuclei', 'openvas', 'zap'])(
  'the real reports of %s, accepted as they are, raise no false alarm',
  async (tool) => {
    const { path } = await newPentest(owner, { client: 'Acme', executive_summary: 'Scanned.' });
    for (const name of readdirSync(sharedData('scanners', tool)))
      await owner.send(
        'POST',
        `${path}/ingest`,
        uploadForm(readFileSync(sharedData('scanners', tool, name)), name),
      );
    for (const { value } of await allItems(owner, `${path}/assets`))
      await owner.post(`${path}/assets/scope`, { value, scope: 'in_scope' });
    const finding_ids = (await allItems(owner, `${path}/findings`)).map(({ id }) => id);
    await owner.post(`${path}/findings/bulk`, { finding_ids, status: 'open' });

    // Some tools give no description or no advice.
    const checks = (await allItems(owner, `${path}/report/checks`)).filter(({ kind }) => kind !== 'empty');
    expect(checks.map(({ place, message, quote }) => `${place}: ${message}: ${quote}`)).toEqual(
      // One of its templates asks Microsoft about the target, and reports that as the place.
      tool === 'nuclei' ? [expect.stringMatching(/login.microsoftonline.com is not in scope/)] : [],
    );
  },
);
