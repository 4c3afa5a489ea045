import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import postgres from 'postgres';
import { afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { parseSettings } from '../../../lib/config/settings.ts';
import { forgetPeak, peakMemory } from '../../bench/memory.ts';
import { stated, statedLimits } from '../../support/limits-page.ts';
import { nmapHost, nmapReport } from '../../support/nmap.ts';
import {
  allItems,
  apiClient,
  expectRefusal,
  keyClient,
  newPentest,
  setUpOwner,
  uploadForm,
} from '../../support/tracker.ts';
import { basic, stix, TAXII, useExchange } from '../../taxii/client.ts';
import { clientOf, sync } from '../../taxii/v1/client.ts';
import { block, COUNT_ONLY } from '../../taxii/v1/messages.ts';
import { nucleiLine } from '../../tracker/imports/vulnerability-samples.ts';

const MIB = 1024 * 1024;
const HEAP_MIB = 384;
/** What one test may add to the server's resident memory. A chunked report is held up to its 256 MiB. */
const MAX_GROWTH = 640 * MIB;
const ADMIN = { Authorization: basic('admin', 'admin-pass') };
const JSON_TYPE = { 'Content-Type': 'application/json' };
const SERVICES = `
services: [{id: inbox, type: inbox, address: /inbox}, {id: poll, type: poll, address: /poll}]
collections: [{name: feed, service_ids: [inbox, poll], accept_all_content: true}]`;

type Target = [method: string, path: string, headers: object];

const nested = (depth, open = '[', close = ']') => open.repeat(depth) + close.repeat(depth);
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const idsUpTo = (count) => many(count, (at) => at + 1);
const letters = (count) => 'x'.repeat(count);
const list = (count, item) => `[${`${item},`.repeat(count - 1)}${item}]`;

/** Both services, with an engagement, a collection of each version and ways to call them. */
function useWorld(settings = {}) {
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  const { server, admin, newCollection } = useExchange({ env, settings });
  const world = {
    server,
    admin,
    v1: clientOf(server, 'admin', 'admin-pass'),
    owner: apiClient(server),
    pentest: '',
    asset: '',
    finding: '',
    occurrence: '',
    objects: '',
  };
  beforeAll(async () => {
    world.owner = await setUpOwner(server);
    world.pentest = (await newPentest(world.owner)).path;
    world.asset = `/assets/${(await world.owner.post(`${world.pentest}/assets`, { kind: 'api', value: 'https://api.example.com' })).id}`;
    const { path } = await newPentest(world.owner);
    world.finding = `/findings/${(await world.owner.post(`${path}/findings`, { title: 'T' })).id}`;
    const [place] = (await world.owner.get(`${world.finding}/occurrences`)).items;
    world.occurrence = `${world.finding}/occurrences/${place.id}`;
    world.objects = `${(await newCollection()).path}/objects/`;
    await sync(server, SERVICES);
  });
  return world;
}

/** Starts a request and leaves its body to the caller. */
function begin(server, method, path, headers) {
  const sending = request(server.url + path, { method, headers, agent: false });
  sending.on('error', () => {}).setHeader('Connection', 'keep-alive');
  const reply = once(sending, 'response').then(async ([response]) => {
    const text = Buffer.concat(await response.toArray()).toString();
    return { text, outcome: /status_type="(\w+)"/.exec(text)?.[1] ?? response.statusCode };
  });
  reply.catch(() => {});
  return { sending, reply };
}

test.each(statedLimits.filter(({ setting }) => setting && !/huge_tree/.test(setting)))(
  'the page gives the default of $setting for: $what',
  ({ what, limit, setting = '' }) => {
    const value = setting.split('.').reduce((part, key) => part[key], parseSettings() as object);
    if (what === 'A Word template') expect(value).toBeGreaterThan(limit);
    else expect(value).toBe(limit);
  },
);

describe('under a memory cap', () => {
  const w = useWorld();
  const post = (path, body) => w.owner.send('POST', path, body, typeof body === 'string' ? JSON_TYPE : {});
  let resident = 0;

  beforeEach(() => {
    forgetPeak(w.server.pid);
    resident = peakMemory(w.server.pid) as number;
  });
  afterEach(async () => {
    expect((await w.owner.send('GET', '/me')).status).toBe(200);
    expect((peakMemory(w.server.pid) as number) - resident).toBeLessThan(MAX_GROWTH);
  });

  describe('a refusal changes nothing', () => {
    // Every change of the tracker writes an audit entry in its transaction.
    const state = async () => ({
      audit: (await w.owner.get('/audit')).total,
      objects: (await w.admin.get(w.objects)).text,
      blocks: (await w.v1.poll('feed', COUNT_ONLY)).count,
    });
    let before: object;
    beforeAll(async () => {
      before = await state();
      expect(before).toMatchObject({ audit: expect.any(Number), blocks: '0' });
    });
    afterEach(async () => expect(await state()).toEqual(before));

    const tracker = (path, type = 'application/json', method = 'POST'): Target => [
      method,
      `/api/v1${path}`,
      { ...w.owner.headers, 'Content-Type': type },
    ];
    const exchange = (path, type): Target => [
      'POST',
      path,
      { ...ADMIN, Accept: TAXII, 'Content-Type': type },
    ];
    const FORM = 'multipart/form-data; boundary=b';
    const FORM_ROOM = 64 * 1024;
    const bodies: [string, () => Target, number?][] = [
      ['A JSON body, unless listed below', () => tracker('/session')],
      ['A JSON body, unless listed below', () => exchange('/management/accounts', 'application/json')],
      ['An import of accounts', () => exchange('/management/accounts/import', 'application/json')],
      ['A sync file', () => exchange('/management/sync', 'application/yaml')],
      ['An envelope', () => exchange(w.objects, TAXII)],
      ['An inbox message', () => exchange('/inbox', 'application/xml')],
      ['Any other message', () => exchange('/poll', 'application/xml')],
      ['The body of a finding or write-up', () => tracker(`${w.pentest}/findings`)],
      ['A bulk call of observations', () => tracker(`${w.pentest}/observations/bulk`)],
      ['A bulk call of endpoints', () => tracker(`${w.asset}/api-endpoints/bulk`)],
      ['Text through `read` and `write`', () => tracker(`${w.pentest}/files/write`, undefined, 'PUT')],
      ['A file or attachment', () => tracker(`${w.pentest}/files/upload`, FORM), FORM_ROOM],
      ['A Word template', () => tracker('/org/report-template', FORM, 'PUT'), FORM_ROOM],
      ['A scanner report, as sent and unpacked', () => tracker(`${w.pentest}/ingest`, 'application/xml')],
    ];

    // Neither kind of body is ever finished, so the refusal cannot have waited for it.
    describe.each(['declared', 'chunked'])('a %s body, before its end', (framing) => {
      test.for(bodies)('%s', async ([what, target, room = 0]) => {
        const { limit, outcome } = stated(what);
        const [method, path, headers] = target();
        const size = limit + room + 1;
        const length = framing === 'declared' ? { 'Content-Length': size } : {};
        const { sending, reply } = begin(w.server, method, path, { ...headers, ...length });
        sending.write(Buffer.alloc(framing === 'declared' ? 1 : size, ' '));
        expect(await reply).toEqual({ outcome, text: expect.stringContaining(`limit of ${limit} bytes`) });
        sending.destroy();
      });
    });

    const observe = (fields) =>
      post(`${w.pentest}/observations`, { asset: 'a.example', value: 'v', ...fields });
    const find = (fields) => post(`${w.pentest}/findings`, { title: 'T', ...fields });
    const describeApi = (document) => post(`${w.asset}/api-endpoints/bulk`, { document });
    const ingest = (report) => post(`${w.pentest}/ingest`, Buffer.from(report));
    const nmap = (inside) => ingest(`<nmaprun scanner="nmap">${inside}</nmaprun>`);
    const template = (parts) =>
      w.owner.send('PUT', '/org/report-template', uploadForm(zipSync(parts), 't.docx'));
    const envelope = (inside) => w.admin.send('POST', w.objects, `{"objects":${inside}}`);
    const get = (path) => w.owner.send('GET', w.pentest + path);

    // Each is given its limit plus one.
    test.for<[string, (past: number) => Promise<{ status; body }>]>([
      ['JSON nesting', (past) => post('/session', nested(past))],
      ['JSON nesting', (past) => envelope(nested(past - 1))],
      [
        'Items in one of its lists or objects',
        (past) => post(`${w.pentest}/observations/bulk`, `{"items":${list(past, '{}')}}`),
      ],
      [
        'Values in JSON other than an envelope',
        (past) => describeApi(list(Math.ceil(past / 100), list(99, '{}'))),
      ],
      ['XML nesting', (past) => nmap(nested(past - 1, '<a>', '</a>'))],
      ['Attributes of an element', (past) => nmap(`<host ${many(past, (at) => `a${at}=""`).join(' ')}/>`)],
      ['An XML name', (past) => nmap(`<${letters(past)}/>`)],
      [
        'A DOCTYPE',
        (past) =>
          post(
            `${w.pentest}/ingest?format=nmap`,
            Buffer.from(`<!DOCTYPE nmaprun [${' '.repeat(past)}]><nmaprun/>`),
          ),
      ],
      [
        'One record of a report, or a message apart from its XML content',
        (past) => nmap(`<host>${'<a/>'.repeat(past)}</host>`),
      ],
      ['YAML nesting', (past) => describeApi(`a: ${nested(past)}`)],
      [
        'YAML tokens: words, signs, gaps and line ends',
        (past) => describeApi(`a: ${list(Math.ceil(past / 3), '[]')}`),
      ],
      ['A document in YAML', (past) => describeApi('#'.repeat(past))],
      ['Nesting of a document', (past) => describeApi(`{"a":${nested(past - 1)}}`)],
      ['Endpoints in it', (past) => post(`${w.asset}/api-endpoints/bulk`, `{"items":${list(past, '{}')}}`)],
      ['A number in an envelope', (past) => envelope(`[{"n":${'1'.repeat(past)}}]`)],
      ['Invalid objects in an envelope', (past) => envelope(list(past, '{}'))],
      [
        'A scanner report, as sent and unpacked',
        (past) => ingest(gzipSync(Buffer.alloc(past), { level: 1 })),
      ],
      ['A template, unpacked', (past) => template({ 'word/media/a.bin': new Uint8Array(past) })],
      [
        'Parts of a template',
        (past) => template(Object.fromEntries(many(past, (at) => [`p${at}`, new Uint8Array(1)]))),
      ],
      ['Values in one filter', (past) => get(`/ports?service=${many(past, String)}`)],
      ['Search text', (past) => get(`/assets?q=${letters(past)}`)],
      ['A password', (past) => post('/session', { username: 'olive', password: letters(past) })],
      ["An engagement's name or client", (past) => post('/pentests', { name: letters(past) })],
      [
        'Its description, executive summary or instructions',
        (past) => post('/pentests', { name: 'N', description: letters(past) }),
      ],
      [
        "An asset's value or alias",
        (past) => post(`${w.pentest}/assets`, { kind: 'domain', value: letters(past) }),
      ],
      [
        "Notes of an asset, range or endpoint, and an observation's value",
        (past) => observe({ value: letters(past) }),
      ],
      ["Nesting of an observation's `data`", (past) => observe({ data: JSON.parse(nested(past)) })],
      ['Its length as JSON', (past) => observe({ data: letters(past - 2) })],
      [
        'Observations in it',
        (past) => post(`${w.pentest}/observations/bulk`, { items: many(past, () => ({ value: 'v' })) }),
      ],
      [
        'Values in a bulk call of scope',
        (past) => post(`${w.pentest}/assets/scope/bulk`, { values: many(past, String) }),
      ],
      ["A finding's title", (past) => find({ title: letters(past) })],
      ['Each of its Markdown texts', (past) => find({ impact: letters(past) })],
      ['Its locations', (past) => find({ locations: many(past, (at) => `https://example.com/${at}`) })],
      ['Its tags', (past) => find({ tags: many(past, String) })],
      ["An occurrence's note", (past) => w.owner.send('PATCH', w.occurrence, { note: letters(past) })],
      [
        'Evidence that a person writes for it',
        (past) => w.owner.send('PATCH', w.occurrence, { evidence: letters(past) }),
      ],
      [
        'Attachments changed in one save',
        (past) => w.owner.send('PATCH', w.finding, { attachments: idsUpTo(past).map((id) => ({ id })) }),
      ],
      ['A comment', (past) => post(`${w.finding}/comments`, { body: letters(past) })],
      [
        'Findings in a bulk call or a merge',
        (past) => post(`${w.pentest}/findings/bulk`, { finding_ids: idsUpTo(past), delete: true }),
      ],
      ['Findings in a bulk call or a merge', (past) => post(`${w.finding}/merge`, { from: idsUpTo(past) })],
      [
        'Occurrences in a bulk call',
        (past) => post(`${w.pentest}/occurrences/bulk`, { occurrence_ids: idsUpTo(past), state: 'fixed' }),
      ],
      ["A proposal's `reason`", (past) => post(`${w.finding}/merge`, { from: [1], reason: letters(past) })],
      [
        'Proposals decided in one call',
        (past) => post(`${w.pentest}/proposals/bulk`, { proposal_ids: idsUpTo(past), decision: 'reject' }),
      ],
    ])('%s', async ([what, send]) => {
      const { limit, outcome } = stated(what);
      const { status, body } = await send(limit + 1);
      expect([status, body.error ?? body.description]).toEqual([
        outcome,
        expect.stringMatching(`\\b${limit}\\b`),
      ]);
    });

    test('XML nesting, in an inbox message', async () => {
      const { limit } = stated('XML nesting');
      expect(await w.v1.push(['feed'], [block(nested(limit - 2, '<a>', '</a>'))])).toMatchObject({
        status: 'BAD_MESSAGE',
        message: expect.stringContaining(`${limit}`),
      });
    });

    test('XML entities that multiply', async () => {
      const entities = many(9, (at) => `<!ENTITY e${at + 1} "${`&e${at};`.repeat(10)}">`).join('');
      const report = `<!DOCTYPE nmaprun [<!ENTITY e0 "ha">${entities}]><nmaprun>&e9;</nmaprun>`;
      await expectRefusal(post(`${w.pentest}/ingest?format=nmap`, Buffer.from(report)), 400, /entit/i);
    });

    test('YAML aliases that multiply', async () => {
      const { limit, outcome } = stated('YAML with its aliases written out');
      const yaml = `a0: &a0 ha\n${many(12, (at) => `a${at + 1}: &a${at + 1} ${list(10, `*a${at} `)}\n`).join('')}`;
      await expectRefusal(
        describeApi(yaml),
        outcome,
        `${limit * stated('A document in YAML').limit} characters`,
      );
    });

    test('a bulk call with a million faults', async () => {
      const endpoint = `{"path":"/","parameters":${list(100, '{}')}}`;
      const items = list(stated('Endpoints in it').limit - 1000, endpoint);
      await expectRefusal(post(`${w.asset}/api-endpoints/bulk`, `{"items":${items}}`), 400, /items\[0\]/);
    });

    test('a compressed request', async () => {
      const headers = { ...JSON_TYPE, 'Content-Encoding': 'gzip' };
      const sent = w.owner.send('POST', '/pentests', gzipSync('{"name":"N"}'), headers);
      await expectRefusal(sent, stated('A compressed request').outcome, /Content-Encoding/);
    });

    test('a long URL passes, and a longer one does not', async () => {
      const { limit, outcome } = stated("A request's URL and headers");
      const ask = (ids) =>
        begin(w.server, 'GET', `${w.objects}?match[id]=${ids}`, { ...ADMIN, Accept: TAXII });
      const outcomes = [many(1000, () => stix('indicator').id), letters(limit + 1)].map((ids) => {
        const { sending, reply } = ask(ids);
        sending.end();
        return reply.then((got) => got.outcome).finally(() => sending.destroy());
      });
      expect(await Promise.all(outcomes)).toEqual([200, outcome]);
    });

    test("one caller's large bodies are limited while small requests pass", async () => {
      const { limit, outcome } = stated("One caller's large bodies at once");
      const [method, path, headers] = tracker(`${w.pentest}/ingest`, 'application/xml');
      const size = stated('A body that never waits').limit + 1;
      const imports = many(limit + 1, () =>
        begin(w.server, method, path, { ...headers, 'Content-Length': size }),
      );
      for (const { sending } of imports) sending.write(Buffer.alloc(100_000, '<'));
      expect((await Promise.race(imports.map(({ reply }) => reply))).outcome).toBe(outcome);
      expect((await ingest('<')).status).toBe(400);

      const outcomes = [];
      for (const { sending, reply } of imports) {
        sending.end(Buffer.alloc(size - 100_000, '<'));
        outcomes.push((await reply).outcome);
      }
      expect(outcomes.sort()).toEqual([...many(limit, () => 400), outcome]);
      for (const { sending } of imports) sending.destroy();
    });
  });

  test('too large a page is lowered', async () => {
    const { limit } = stated('Rows on a page');
    expect((await w.owner.get(`${w.pentest}/assets?page_size=${limit + 1}`)).page_size).toBe(limit);
  });

  test('a finding may have every text at its longest, in any script', async () => {
    const text = '語'.repeat(stated('Each of its Markdown texts').limit);
    const fields = {
      description: text,
      impact: text,
      reproduction: text,
      remediation: text,
      references: text,
    };
    const { path } = await newPentest(w.owner);
    expect(await w.owner.post(`${path}/findings`, { title: 'Long', ...fields })).toMatchObject(fields);
  });

  test('a finding takes only so many pending proposals', async () => {
    const { limit, outcome } = stated('Pending proposals for one finding');
    const { id, path } = await newPentest(w.owner);
    const finding = `/findings/${(await w.owner.post(`${path}/findings`, { title: 'T' })).id}`;
    const agent = await keyClient(w.server, w.owner, { pentest_id: id });
    for (let at = 0; at < limit; at++) await agent.patch(finding, { title: `T ${at}` });
    await expectRefusal(agent.send('PATCH', finding, { title: 'More' }), outcome, `${limit} proposals`);
    expect((await w.owner.get(finding)).proposals).toBe(limit);
  });

  test('a change to the most places at once is listed in part, and made in full', async () => {
    const { limit } = stated('Occurrences in a bulk call');
    const { id, path } = await newPentest(w.owner);
    const locations = many(limit, (at) => `https://example.com/${at}`);
    const finding = await w.owner.post(`${path}/findings`, { title: 'T', locations });
    const occurrence_ids = (await allItems(w.owner, `${path}/occurrences`)).map((place) => place.id);
    const agent = await keyClient(w.server, w.owner, { pentest_id: id });
    const { proposals } = await agent.post(`${path}/occurrences/bulk`, { occurrence_ids, state: 'fixed' });

    const { summary, changes } = await w.owner.get(`/proposals/${proposals[0]}`);
    expect(summary).toContain(`${limit} places`);
    expect(changes).toHaveLength(stated("Places listed in a proposal's `changes`").limit);
    await w.owner.post(`/proposals/${proposals[0]}/accept`, {});
    const [revision] = (await w.owner.get(`/findings/${finding.id}/revisions`)).items;
    expect(revision.places).toHaveLength(stated('Places listed in a revision').limit);
    expect(revision.places_total).toBe(limit);
  });

  test('groups are not suggested among too many findings', async () => {
    const { limit, outcome } = stated('Findings among which groups are suggested');
    const { path } = await newPentest(w.owner);
    const report = many(limit + 1, (at) => nucleiLine({ 'template-id': `t${at}` })).join('\n');
    await w.owner.post(`${path}/ingest`, report);
    await expectRefusal(w.owner.send('GET', `${path}/findings/groups`), outcome, `${limit} findings`);
  });

  test('an undo names only so much of what it keeps, and counts it all', async () => {
    const { limit } = stated('What an undo names as `kept`');
    const { path } = await newPentest(w.owner);
    const values = many(limit + 1, (at) => `2001:db8::1:${at}`);
    const { import_id } = await w.owner.post(
      `${path}/ingest`,
      nmapReport(...values.map((address) => nmapHost({ address }))),
    );
    await w.owner.post(`${path}/assets/scope/bulk`, { values, scope: 'out_of_scope' });
    const { kept, kept_total } = await w.owner.delete(`${path}/imports/${import_id}`);
    expect([kept.length, kept_total]).toEqual([limit, limit + 1]);
  });

  test('Markdown that is deep or multiplies itself still makes a report', async () => {
    const { limit } = stated('Each of its Markdown texts');
    const { path } = await newPentest(w.owner);
    const sparseTable = `${'|a'.repeat(250)}\n${'|-'.repeat(250)}\n${'b\n'.repeat(250)}\n`;
    await w.owner.post(`${path}/findings`, {
      title: 'Awkward',
      description: `${'>'.repeat(stated('Markdown nesting').limit + 1)} deep words\n\n${'>'.repeat(limit / 2)}`,
      impact: `${'*'.repeat(limit / 4)}starred words${'*'.repeat(limit / 4)}`,
      reproduction: sparseTable.repeat(limit / sparseTable.length),
      remediation: `[a]: https://example.com/${letters(limit / 2)}\n\n${'[a] '.repeat(limit / 10)}`,
    });
    const html = (await w.owner.send('GET', `${path}/report.html`)).bytes.toString();
    for (const kept of ['deep words', 'starred words', '|a|a|a', '[a] [a]'])
      expect(html.includes(kept), kept).toBe(true);
    expect(html.length).toBeLessThan(10 * limit);
    expect((await w.owner.send('GET', `${path}/report.docx`)).status).toBe(200);
  });
});

describe('waits', () => {
  const w = useWorld({ idle_timeout_secs: 2, database: { max_connections: 2, max_wait_secs: 5 } });
  const onPostgres = test.runIf(process.env.TEST_DATABASE_URL);

  async function whileLocked(statement, work) {
    const db = postgres(w.server.databaseUrl, { max: 1 });
    await db.begin((sql) => sql.unsafe(statement).then(() => work(sql))).finally(() => db.end());
  }

  onPostgres(
    'a change that waits too long for a lock gets 503, though its connection was silent',
    async () => {
      await whileLocked(
        'select from tracker_pentests for update; select from opentaxii_collection for update',
        async () => {
          const change = w.owner.send('POST', `${w.pentest}/findings`, { title: 'Late' });
          const posts = await Promise.all(
            many(3, () => w.admin.send('POST', w.objects, { objects: [stix()] })),
          );
          await expectRefusal(change, 503, /busy/);
          expect(posts.map(({ status }) => status)).toEqual([503, 503, 503]);
        },
      );
      expect((await w.owner.get(`${w.pentest}/findings`)).total).toBe(0);
      expect((await w.admin.get(w.objects)).body.objects ?? []).toEqual([]);
    },
  );

  onPostgres('a request that finds no free connection gets 503', async () => {
    let reads: Promise<{ status: number }>[] = [];
    await whileLocked('lock table tracker_findings', async () => {
      // More than both connections can have in flight.
      reads = many(300, () => w.owner.send('GET', `${w.pentest}/findings`));
      await expectRefusal(Promise.race(reads), 503, /busy/);
    });
    expect(new Set((await Promise.all(reads)).map(({ status }) => status))).toEqual(new Set([200, 503]));
  });
});
