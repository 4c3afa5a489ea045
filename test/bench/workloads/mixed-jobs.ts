import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { backUp } from '../../backup/stored.ts';
import { newPentest } from '../../support/tracker.ts';
import type { Client } from '../bystanders.ts';
import { Connection, headerOf, jsonOf, type Reply } from '../connection.ts';
import type { Exchange } from '../exchange.ts';
import { indicators, inEnvelopes, OBJECT_BYTES } from '../indicators.ts';
import { insertHosts, insertPorts } from '../inventory.ts';
import { nessusReport } from '../nessus-report.ts';
import { postFeed } from '../posted-feed.ts';
import { nthAddress } from '../scale.ts';
import { addReportedEngagement } from './client-report.ts';
import { nmapReportOf } from './nmap-import.ts';
import { NAMESPACE, SERVICES } from './poll.ts';

const MIB = 2 ** 20;

/** Does the work, and gives its check. That comes later, since parsing a reply would delay the bystanders. */
type Work = () => Promise<() => unknown>;

interface Job {
  description: string;
  /** Untimed. */
  ready(owner: Client, exchange: Exchange): Promise<Work>;
}

function send(owner: Client, method: string, path: string, body?: Buffer, type = 'application/json') {
  const connection = new Connection(owner.server.url, { ...owner.headers, 'Content-Type': type });
  return connection.request(method, `/api/v1${path}`, body).finally(() => connection.close());
}

function checked(request: () => Promise<Reply>, check: (reply: Reply) => unknown): Work {
  return () => request().then((reply) => () => check(reply));
}

function isLargeFile({ status, body }: Reply) {
  assert.equal(status, 200);
  assert.ok(body.length > MIB);
}

function importing(description: string, make: () => { text: string; hosts: number }): Job {
  return {
    description,
    async ready(owner) {
      const [{ path }, { text, hosts }] = [await newPentest(owner), make()];
      const file = Buffer.from(text);
      return checked(
        () => send(owner, 'POST', `${path}/ingest`, file, 'text/xml'),
        (reply) => assert.equal(jsonOf(reply).created.assets, hosts),
      );
    },
  };
}

function wordReports(description: string, count: number): Job {
  return {
    description,
    async ready(owner) {
      const path = await addReportedEngagement(owner, 1000, 130);
      const download = () => send(owner, 'GET', `${path}/report.docx`);
      return () =>
        Promise.all(Array.from({ length: count }, download)).then((all) => () => all.forEach(isLargeFile));
    },
  };
}

async function largeEngagement(owner: Client) {
  const pentest = await newPentest(owner);
  await insertHosts(owner.server, pentest.id, 50_000);
  await insertPorts(owner.server, pentest.id, 50_000, '2024-01-01', `'1.2.3'`);
  return pentest;
}

const wideFinding = {
  title: 'Everywhere',
  severity: 'low',
  locations: Array.from({ length: 100_000 }, (_, n) => nthAddress(n)),
};

export const jobs: Record<string, Job> = {
  nothing: {
    description: 'no job',
    ready: async () => () => sleep(5000, () => {}),
  },
  report: wordReports('the Word report of 1,000 findings', 1),
  reports: wordReports('six such reports at once', 6),
  nmap: importing('importing 10,000 nmap hosts', () => ({ text: nmapReportOf(10_000), hosts: 10_000 })),
  nessus: importing('importing a Nessus file of 104 MiB', () => nessusReport(104 * MIB)),
  'nessus-limit': importing('importing one of 255 MiB', () => nessusReport(255 * MIB)),
  undo: {
    description: 'undoing the import of 104 MiB',
    async ready(owner) {
      const { path } = await newPentest(owner);
      const { import_id } = await owner.post(`${path}/ingest`, nessusReport(104 * MIB).text);
      return checked(() => send(owner, 'DELETE', `${path}/imports/${import_id}`), jsonOf);
    },
  },
  backup: {
    description: 'a backup of 50,000 hosts and 100,000 indicators',
    async ready(owner, exchange) {
      await largeEngagement(owner);
      await postFeed(exchange, 100_000);
      return () => backUp(exchange.server).then((file) => () => assert.ok(statSync(file).size > 10 * MIB));
    },
  },
  export: {
    description: 'exporting an engagement of 50,000 hosts',
    async ready(owner) {
      const { path } = await largeEngagement(owner);
      return checked(() => send(owner, 'GET', `${path}/export`), isLargeFile);
    },
  },
  locations: {
    description: 'saving a finding with 100,000 locations',
    async ready(owner) {
      const [{ path }, body] = [await newPentest(owner), Buffer.from(JSON.stringify(wideFinding))];
      return checked(
        () => send(owner, 'POST', `${path}/findings`, body),
        (reply) => assert.equal(jsonOf(reply, 201).locations.length, 100_000),
      );
    },
  },
  asset: {
    description: 'filtering its findings by 100 addresses',
    async ready(owner) {
      const { path } = await newPentest(owner);
      await owner.post(`${path}/findings`, wideFinding);
      const addresses = wideFinding.locations.slice(-100).join();
      return checked(
        () => send(owner, 'GET', `/findings?asset=${addresses}`),
        (reply) => assert.equal(jsonOf(reply).total, 1),
      );
    },
  },
  audit: {
    description: 'searching 1,000,000 lines of the audit log',
    async ready(owner) {
      await owner.server.sql(`
        insert into tracker_audit_log (org_id, username, action, summary, path, details)
        select id, 'olive', 'PATCH /findings/{finding_id}', 'Change a finding', '/api/v1/findings/' || n,
          jsonb_build_object('title', 'Finding ' || md5(n::text))
        from tracker_orgs, generate_series(1, 1000000) n`);
      return checked(
        () => send(owner, 'GET', '/audit?q=nowhere'),
        (reply) => assert.equal(jsonOf(reply).total, 0),
      );
    },
  },
  post: {
    description: 'posting 100 MiB of STIX',
    async ready(_owner, exchange) {
      const count = Math.floor((100 * MIB - 100) / (OBJECT_BYTES + 1));
      const [path, [envelope]] = [await exchange.newCollection(), inEnvelopes(indicators(count), count)];
      return checked(
        () => exchange.connected((connection) => connection.request('POST', path, envelope)),
        (reply) => assert.equal(jsonOf(reply, 202).success_count, count),
      );
    },
  },
  inbox: {
    description: 'a TAXII 1.1 message of 100 MiB',
    async ready(_owner, exchange) {
      await exchange.manage('sync', SERVICES);
      const content = (n: number) =>
        `<Package xmlns="urn:example" n="${n}">${'x'.repeat(OBJECT_BYTES)}</Package>`;
      const block = (n: number) =>
        `<Content_Block><Content_Binding binding_id="urn:example"/><Content>${content(n)}</Content></Content_Block>`;
      const count = Math.floor((100 * MIB - 200) / block(999_999).length);
      const blocks = Array.from({ length: count }, (_, n) => block(n)).join('');
      const message = Buffer.from(
        `<Inbox_Message xmlns="${NAMESPACE}" message_id="1">${blocks}</Inbox_Message>`,
      );
      const connection = new Connection(exchange.server.url, { 'Content-Type': 'application/xml' });
      return checked(
        () => connection.request('POST', '/inbox', message).finally(() => connection.close()),
        ({ body }) => assert.match(String(body), /status_type="SUCCESS"/),
      );
    },
  },
  together: {
    description: 'the import of 255 MiB, the post of 100 MiB and the report, at once',
    async ready(owner, exchange) {
      const works: Work[] = [];
      for (const name of ['nessus-limit', 'post', 'report'])
        works.push(await jobs[name].ready(owner, exchange));
      return async () => {
        const checks = await Promise.all(works.map((work) => work()));
        return () => checks.map((check) => check());
      };
    },
  },
  match: {
    description: '40 searches of 300,000 objects, of which the caller waits for one',
    async ready(_owner, exchange) {
      const { path } = await postFeed(exchange, 300_000);
      const search = (connection: Connection) => connection.request('GET', `${path}?match[value]=nowhere`);
      const hangUp = () =>
        exchange.connected((connection) => Promise.race([search(connection), sleep(1000)]));
      return checked(
        () => Promise.all(Array.from({ length: 39 }, hangUp)).then(() => exchange.connected(search)),
        (reply) => assert.deepEqual(jsonOf(reply).objects, []),
      );
    },
  },
  deletion: {
    description: 'deleting a collection of 300,000 objects',
    async ready(_owner, exchange) {
      const id = (await postFeed(exchange, 300_000)).path.split('/')[4];
      const remove = () => exchange.manage(`collections/${id}`, '', 'DELETE');
      return () => remove().then((deleted) => () => assert.equal(deleted.id, id));
    },
  },
  blocklist: {
    description: 'a blocklist from 300,000 indicators',
    async ready(_owner, exchange) {
      const { path } = await postFeed(exchange, 300_000);
      const list = path.replace(/objects\/$/, 'blocklist.csv?kind=domain');
      return checked(
        () => exchange.connected((connection) => connection.request('GET', list)),
        (reply) => assert.equal(headerOf(reply, 'X-Blocklist-Count'), '75000'),
      );
    },
  },
};
