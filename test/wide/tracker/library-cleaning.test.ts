import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { useServer } from '../../support/server.ts';
import { allItems, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test.each(['burp', 'nessus', 'nuclei', 'openvas', 'zap'])(
  'the write-ups of %s lose their hosts',
  async (tool) => {
    const { path } = await newPentest(owner, { client: 'Globex Bank' });
    for (const name of readdirSync(sharedData('scanners', tool)))
      await owner.send(
        'POST',
        `${path}/ingest`,
        uploadForm(readFileSync(sharedData('scanners', tool, name)), name),
      );
    const hosts = (await allItems(owner, `${path}/assets`))
      .map(({ value }) => (value.includes('://') ? new URL(value).hostname : value))
      .filter((host) => !/^(localhost|127\.0\.0\.1)$/.test(host));
    for (const { id } of await allItems(owner, `${path}/findings`)) {
      // People paste a scanner's evidence into their steps.
      const places = await allItems(owner, `/findings/${id}/occurrences`);
      const reproduction = places.map(({ location, evidence }) => `${location}\n\n${evidence}`).join('\n\n');
      const entry = await owner.post(`/findings/${id}/library`, {
        reproduction: reproduction.slice(0, 200_000),
      });
      expect(hosts.filter((host) => JSON.stringify(entry).toLowerCase().includes(host))).toEqual([]);
    }
  },
);
