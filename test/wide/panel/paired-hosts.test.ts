import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);

test("a name's page says which port was seen on its address, and leads there", async () => {
  const owner = await setUpOwner(server);
  const { id, path } = await newPentest(owner);
  const name = await owner.post(`${path}/assets`, { kind: 'domain', value: 'www.example.com' });
  const names = ['www', 'shop'].map((label) => `<hostname name="${label}.example.com" type="user"/>`);
  const extra = `<hostnames>${names.join('')}</hostnames>`;
  const hosts = [nmapHost({ extra, ports: [nmapPort(443)] }), nmapHost({ ports: [nmapPort(22)] })];
  await owner.post(`${path}/ingest`, nmapReport(...hosts));

  const page = await browser.open(`/engagements/${id}/assets/${name.id}`, { as: owner });
  const address = page.getByRole('row', { name: /22\/tcp/ }).getByRole('link', { name: '192.0.2.1' });
  await address.waitFor();
  expect(await page.getByRole('row', { name: /443\/tcp/ }).textContent()).toContain('www.example.com');
  await expectAccessible(page);
  await address.click();
  await page.getByRole('heading', { name: '192.0.2.1' }).waitFor();

  await page.getByRole('link', { name: 'shop.example.com' }).click();
  await page.getByRole('row', { name: /shop\.example\.com 443\/tcp/ }).waitFor();
});
