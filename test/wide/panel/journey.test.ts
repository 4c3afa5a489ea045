import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { PASSWORD } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer({ settings: { scan: { allow: ['127.0.0.0/8'] } } });
const browser = useBrowser(server);

async function listeningPort() {
  const listener = createServer((socket) => socket.on('error', () => {}).end('SSH-2.0-OpenSSH_9.2\r\n'));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return String(listener.address().port);
}

test('from first run, through scope, an import, a real scan and a finding, to the export', async () => {
  const port = await listeningPort();
  const page = await browser.open('/');
  const fill = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
  const visit = (name) =>
    page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name, exact: true }).click();
  const see = async (text) => {
    await page.getByText(text).first().waitFor();
    await expectAccessible(page);
  };

  await see('Set up Parapet');
  await fill('Organization', 'Red Team');
  await fill('Username', 'olive');
  await fill('Password', PASSWORD);
  await press(page, 'Create organization');
  await see('No engagements yet');
  await press(page, 'New engagement');
  await fill('Name', 'Acme external');
  await press(page, 'Create');
  await see("Start with the client's scope");

  await page.getByRole('link', { name: 'Add scope' }).click();
  await page
    .getByLabel("The client's list")
    .fill('In scope:\n- 127.0.0.1\n- 192.0.2.0/24\n\nOut of scope:\n- 192.0.2.5');
  await press(page, 'Read the list');
  await press(page, 'In: below line 1');
  await press(page, 'Out: below line 5');
  await see('2 in, 1 out');
  await press(page, 'Confirm scope');
  await page.getByRole('table', { name: 'Ranges' }).waitFor();

  await visit('Imports');
  const report = nmapReport(
    nmapHost({ ports: [nmapPort(443, 'open', '<service name="https" product="nginx"/>')] }),
  );
  const dataTransfer = await page.evaluateHandle((text) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([text], 'scan.xml'));
    return dropped;
  }, report);
  await page.getByText('Drop reports here').dispatchEvent('drop', { dataTransfer });
  await see('Added 1 asset, 1 port');

  await visit('Scans');
  await press(page, 'New scan');
  await page.getByLabel('Profile', { exact: true }).selectOption('services');
  await fill('Targets', '127.0.0.1');
  await fill('Ports', port);
  await press(page, 'Launch');
  await page.getByRole('cell', { name: 'Completed', exact: true }).waitFor();
  await expectAccessible(page);
  await visit('Ports');
  await see('OpenSSH');
  await see('nginx');

  await visit('Findings');
  await page.getByRole('link', { name: 'New finding' }).first().click();
  await fill('Title', 'SSH accepts passwords');
  await fill('CVSS vector', 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N');
  await fill('Description', 'The service allows **guessing**.');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'proof.png', mimeType: 'image/png', buffer: await page.screenshot() });
  await see('proof.png');
  await press(page, 'Create finding');
  await page.getByRole('button', { name: 'Edit', exact: true }).waitFor();
  await page.reload();
  await page.locator('img[src^="blob:"]').waitFor();
  await see('guessing');

  await visit('Findings');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /Excel/ }).click(),
  ]);
  const workbook = Object.values(unzipSync(readFileSync(await download.path()))).map((part) =>
    strFromU8(part),
  );
  expect(download.suggestedFilename()).toMatch(/\.xlsx$/);
  expect(workbook.join()).toContain('SSH accepts passwords');

  await visit('Overview');
  await see('1 without drafts');
  await press(page, 'Sign out');
  await see('Sign in to Parapet');
});
