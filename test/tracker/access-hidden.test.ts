import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { engagementResources } from '../../lib/tracker/operations/resources.ts';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { useServer } from '../support/server.ts';
import { keyClient, newPentest, PASSWORD, setUpOwner, signIn } from '../support/tracker.ts';
import {
  fillEngagement,
  foreignReferences,
  inputsOf,
  operations,
  sendSample,
  withStandIns,
} from '../support/world.ts';

const MARK = 'zqhidden';
const ENGAGEMENT_IDS = [...Object.keys(engagementResources).map((name) => `${name}_id`), 'draft_id'];
/** What makes a sample reach further. */
const WIDER = {
  'GET /search': { q: MARK.slice(0, 5) },
  'GET /audit': { page_size: 500 },
  'GET /graph/neighbors': { depth: 3 },
};

const reads = operations.filter(({ method }) => method === 'GET');
/** Reading first, deleting last and signing out at the very end, so that each finds its records. */
const inOrder = operations.toSorted((a, b) => turnOf(a) - turnOf(b));

function turnOf({ route, method, template }) {
  if (route === 'DELETE /session') return 1000;
  return method === 'DELETE' ? 500 - template.length : Number(method !== 'GET');
}

/** With what is inside a zip, such as a Word or Excel file, or a gzip. */
function textOf(bytes) {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return textOf(gunzipSync(bytes));
  const parts = bytes.subarray(0, 2).toString() === 'PK' ? Object.values(unzipSync(bytes)) : [];
  return bytes.toString() + parts.map((part) => textOf(Buffer.from(part))).join();
}

function isMarked({ bytes, headers }) {
  return `${[...headers]} ${textOf(bytes)}`.toLowerCase().includes(MARK);
}

function isInEngagement({ template }) {
  return ENGAGEMENT_IDS.includes(/\{(\w+)\}/.exec(template)?.[1]);
}

const server = useServer(() => withStandIns());
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let document: unknown;
let theirs: Record<string, number>;
let original: { path: string };
let retest: { id: number };

function send(client, operation, ids, changes = { query: WIDER[operation.route] }) {
  return sendSample(client, document, operation, ids, changes);
}

/** Marks an engagement's own record, and what `fillEngagement` leaves plain. */
async function mark(path, code) {
  const texts = { name: MARK, client: `${MARK} Ltd`, description: MARK, executive_summary: MARK };
  await owner.patch(path, { ...texts, code, starts_on: '2020-01-01', fields: { contact: MARK } });
  await owner.put(`${path}/rt-instructions`, { content: MARK });
  await owner.post(`${path}/assets`, { kind: 'url', value: `https://example.com/${MARK}/page` });
  await owner.post(`${path}/assets/scope`, { value: `${MARK}.test`, scope: 'in_scope' });
  await owner.post(`${path}/findings`, { title: MARK, description: MARK, tags: [MARK], assignee: MARK });
  const service = `<service name="${MARK}" method="probed"/>`;
  await owner.post(`${path}/ingest`, nmapReport(nmapHost({ ports: [nmapPort(81, 'open', service)] })));
}

beforeAll(async () => {
  owner = await setUpOwner(server);
  document = await owner.get('/openapi.json');
  await owner.post('/org/fields', { applies_to: 'engagement', label: 'Contact' });
  theirs = await fillEngagement(owner, MARK, 'theirs');
  const path = `/pentests/${theirs.pentest_id}`;
  await mark(path, MARK);
  await owner.patch(`/findings/${theirs.finding_id}`, { fields: { [`field_${theirs.pentest_id}`]: MARK } });
  await owner.put(`${path}/report/template`, { template_id: theirs.template_id });

  // A retest holds copies, so its original is marked only afterwards.
  original = await newPentest(owner, { name: 'Original' });
  await owner.post(`${original.path}/findings`, { title: 'Carried over' });
  retest = await owner.post(`${original.path}/retest`, {});
  await mark(original.path, `${MARK}-2`);
  const digests = (await owner.get(`/pentests/${retest.id}/report/checks`)).items.map(({ digest }) => digest);
  if (digests.length > 0)
    await owner.post(`/pentests/${retest.id}/report/waivers`, { digests, reason: 'Known' });
  retest.report_id = (await owner.post(`/pentests/${retest.id}/reports`, { version: '1', pdf: false })).id;
});

/** The routes that read a retest without naming anything else in it. */
const retestReads = reads.filter(({ template }) =>
  /^\/pentests\/\{pentest_id\}([^{]*$|\/reports\/)/.test(template),
);

function inRetest(ids) {
  return { ...ids, pentest_id: retest.id, report_id: retest.report_id };
}

test('an owner finds the mark, also inside documents and through a retest', async () => {
  const found = [];
  for (const operation of reads)
    if (isMarked(await send(owner, operation, theirs))) found.push(operation.template);
  for (const operation of retestReads)
    if (isMarked(await send(owner, operation, inRetest(theirs)))) found.push(`retest ${operation.template}`);
  expect(found).toEqual(
    expect.arrayContaining([
      ...[
        '/pentests',
        '/assets',
        '/observations',
        '/findings',
        '/findings.xlsx',
        '/search',
        '/graph/neighbors',
      ],
      ...['/audit', '/api-keys', '/org/report-templates', '/pentests/{pentest_id}/report.docx'],
      'retest /pentests/{pentest_id}/diff',
      'retest /pentests/{pentest_id}/reports/{report_id}/download',
    ]),
  );
});

describe.each([
  { who: 'an assigned member', access: 'assigned' },
  { who: "an assigned member's key", access: 'assigned', byKey: true },
  { who: 'a member outside a restricted engagement', restricted: true },
  { who: 'an admin outside a restricted engagement', role: 'admin', restricted: true },
])('$who', ({ who, role = 'member', access = 'all', restricted = false, byKey }) => {
  let client: typeof owner;
  let ours: Record<string, number>;

  beforeAll(async () => {
    const username = who.replace(/\W/g, '');
    ours = await fillEngagement(owner, `ours-${username}`);
    const { id } = await owner.post(`/orgs/${ours.org_id}/members`, {
      username,
      password: PASSWORD,
      role,
      access,
    });
    for (const pentestId of [ours.pentest_id, retest.id])
      await owner.post(`/pentests/${pentestId}/members`, { user_id: id });
    for (const path of [`/pentests/${theirs.pentest_id}`, original.path])
      await owner.patch(path, { restricted });
    const ends = [`asset:${ours.asset_id}`, `finding:${theirs.finding_id}`];
    for (const [from, to] of [ends, ends.toReversed()])
      await owner.post('/edges', { from, to, kind: MARK, note: MARK });
    client = await signIn(server, username);
    if (byKey) client = await keyClient(server, client);
  });

  test('finds nothing by naming its ids, in a path, a query or a body', async () => {
    const hidden = Object.fromEntries(
      Object.entries(theirs).filter(([name]) => ENGAGEMENT_IDS.includes(name)),
    );
    const wrong = [];
    for (const operation of operations.filter(isInEngagement)) {
      const reply = await send(client, operation, theirs);
      if (reply.status !== 404 || isMarked(reply)) wrong.push([operation.route, reply.status]);
    }
    for (const operation of operations.filter(({ role: least }) => least !== 'public')) {
      for (const [part, schema] of Object.entries(inputsOf(document, operation))) {
        const shared = new Set(
          [...foreignReferences(schema, ours, ours)].map((each) => JSON.stringify(each)),
        );
        for (const reference of foreignReferences(schema, ours, { ...ours, ...hidden })) {
          if (shared.has(JSON.stringify(reference))) continue;
          const reply = await send(client, operation, ours, { [part]: reference });
          // The audit log outlives what it names, so there an id only filters.
          const isRefused = [403, 404].includes(reply.status) || reply.body?.total === 0;
          if (!isRefused || isMarked(reply)) wrong.push([operation.route, reference, reply.status]);
        }
      }
    }
    expect(wrong).toEqual([]);
  });

  test('reads a retest without its original', async () => {
    const marked = [];
    for (const operation of retestReads)
      if (isMarked(await send(client, operation, inRetest(ours)))) marked.push(operation.route);
    expect(marked).toEqual([]);
  });

  test('gets the mark from no route', async () => {
    // The field and the template are those that the hidden engagement uses.
    const ids = { ...ours, field_id: theirs.field_id, template_id: theirs.template_id };
    const wrong = [];
    let served = 0;
    for (const operation of inOrder) {
      const reply = await send(client, operation, ids);
      if (isMarked(reply) || reply.status === 500) wrong.push([operation.route, reply.status]);
      if (reply.status < 300) served++;
      if (operation.route !== 'DELETE /session' && reply.status === 401) await client.get('/me');
    }
    expect(wrong).toEqual([]);
    expect(served).toBeGreaterThan(operations.length / 2);
  });
});
