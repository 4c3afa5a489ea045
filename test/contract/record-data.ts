import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { addExampleStix } from '../../runtimes/demo/exchange.ts';
import { addExampleEngagements, OWNER } from '../../runtimes/demo/tracker.ts';
import { addPausedFeed, ODD_OBJECT, scanEnded } from '../backup/fill-every-table.ts';
import { backUp } from '../backup/stored.ts';
import { startServer, type TestServer } from '../support/server.ts';
import { PASSWORD, signIn, uploadForm } from '../support/tracker.ts';
import { fillEngagement, operations, pathOf, withStandIns } from '../support/world.ts';
import { basic, clientOf } from '../taxii/client.ts';
import { sync, clientOf as taxii1Client } from '../taxii/v1/client.ts';
import { block } from '../taxii/v1/messages.ts';
import { answersOf, type Questions } from './answers.ts';

const ADMIN = { username: 'admin', password: 'admin-pass' };
const TAXII1_LAYOUT = `
services: [{ id: inbox, type: inbox, address: /inbox }, { id: poll, type: poll, address: /poll }]
collections: [{ name: feed, service_ids: [inbox, poll], accept_all_content: yes }]
accounts: [{ username: ann, password: secret, permissions: { feed: modify } }]`;

/** Answers that come from the program, the machine or the clock more than from what is stored. */
const NOT_STORED =
  /health|ready|openapi|scan-tools|\.(xlsx|docx|html|pdf)$|export$|starter|rt-instructions|curl$|^\/(audit|me)$/;

async function fillExchange(server: TestServer): Promise<Pick<Questions, 'taxii1' | 'taxii2'>> {
  const admin = clientOf(server, basic(ADMIN.username, ADMIN.password));
  const root = await admin.send('POST', '/management/api-roots', { title: 'Main', default: true });
  await admin.send('POST', '/management/api-roots/default/collections', { title: 'Intel', alias: 'intel' });
  await addExampleStix(server.url, ADMIN);
  const intel = '/taxii2/default/collections/intel';
  await admin.send('POST', `${intel}/objects/`, `{"objects":[${ODD_OBJECT}]}`);
  // The example's feed would otherwise call this server's port in every later test.
  await admin.send('PATCH', '/management/feeds/1', { paused: true });
  await addPausedFeed(admin, root.body.id);

  await sync(server, TAXII1_LAYOUT);
  const blocks = [
    block('<x:a xmlns:x="urn:example">café</x:a>'),
    block('plain &amp; text', { note: 'A note' }),
  ];
  expect((await taxii1Client(server, 'ann').push(['feed'], blocks)).status).toBe('SUCCESS');
  return {
    taxii1: ['feed'],
    taxii2: [
      '/taxii2/default/collections/',
      `${intel}/manifest/`,
      `${intel}/objects/`,
      `${intel}/manifest/?match[observable]=2001:db8:ffff::66`,
      `${intel}/blocklist.txt?kind=ip`,
      '/management/accounts',
      '/management/feeds',
    ],
  };
}

async function fillTracker(server: TestServer): Promise<Omit<Questions, 'taxii1' | 'taxii2'>> {
  await addExampleEngagements(server.url, PASSWORD);
  const owner = await signIn(server, OWNER);
  const demo = `/pentests/${(await owner.get('/findings')).items[0].pentest_id}`;
  const ids = await fillEngagement(owner, 'recorded');
  const path = `/pentests/${ids.pentest_id}`;
  await scanEnded(owner, ids);
  await owner.post(`${path}/retest`, {});
  const starter = await owner.send('GET', '/org/report-template/starter');
  await owner.put('/org/report-template', uploadForm(starter.bytes, 'house.docx'));
  const { key } = await owner.post('/api-keys', { name: 'contract' });

  const candidates = operations
    .filter(({ method, template }) => method === 'GET' && !NOT_STORED.test(template))
    .map((operation) => pathOf(operation, ids));
  const tracker = [`${path}/files/download?path=sample`, `/audit?pentest_id=${ids.pentest_id}`];
  tracker.push(`/graph/neighbors?node=asset:${ids.asset_id}`, `${demo}/summary`);
  for (const candidate of candidates) {
    const { status, body } = await owner.send('GET', candidate);
    if (status === 200) tracker.push(body?.items?.length > 10 ? `${candidate}?page_size=10` : candidate);
  }
  return { username: OWNER, apiKey: key, tracker };
}

/** Fills a server with one of everything, and records its data and what it answers. Needs `pg_dump`. */
export async function recordData(folder: string) {
  if (!process.env.TEST_DATABASE_URL) throw new Error('recording needs TEST_DATABASE_URL');
  const server = await startServer(withStandIns());
  try {
    const questions = { ...(await fillExchange(server)), ...(await fillTracker(server)) };
    await server.sql(`update tracker_invitations set expires_at = '2999-01-01'`);
    const flags = ['--rows-per-insert=1000', '--no-owner', '--no-privileges'];
    const dump = execFileSync('pg_dump', [...flags, server.databaseUrl], {
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    });
    const backup = await backUp(server);
    const answers = await answersOf(server, questions);

    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    copyFileSync(backup, join(folder, 'backup.tar.gz'));
    cpSync(join(server.dataDir, 'files'), join(folder, 'files'), { recursive: true });
    // Those two lines are for psql, and are not SQL.
    writeFileSync(join(folder, 'dump.sql'), dump.replace(/^\\(un)?restrict .*\n/gm, ''));
    writeFileSync(join(folder, 'answers.json'), `${JSON.stringify({ questions, answers }, null, 1)}\n`);
  } finally {
    await server.stop();
  }
}
