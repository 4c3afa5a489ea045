import { expect } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { allItems, newPentest, uploadForm } from '../../support/tracker.ts';
import { acknowledged, type Client } from './load.ts';

const HOSTS = 10;
const PORTS = [22, 443];
const ABSENT = 'absent';

/** What each thing may be: as it was last acknowledged, or as an unanswered request would leave it. */
class Ledger {
  readonly #allowed = new Map<string, string[]>();

  nextName() {
    return `item-${this.#allowed.size}`;
  }

  async change(name, state, request) {
    this.#allowed.set(name, [...(this.#allowed.get(name) ?? [ABSENT]), state]);
    const body = acknowledged(await request);
    this.#allowed.set(name, [state]);
    return body;
  }

  check(found: Map<string, string>) {
    expect([...this.#allowed.keys()]).toEqual(expect.arrayContaining([...found.keys()]));
    for (const [name, allowed] of this.#allowed) expect(allowed, name).toContain(found.get(name) ?? ABSENT);
  }
}

async function download(api, path) {
  const reply = await api.send('GET', path);
  expect(reply.status, `${path}: ${reply.body?.error}`).toBe(200);
  return reply.bytes.toString();
}

const newContent = (random) => crypto.randomUUID().repeat(1 + random() * 1000);

function files(api, path) {
  const ledger = new Ledger();
  return {
    async step(random) {
      const name = ledger.nextName();
      for (const overwrite of random() < 0.5 ? ['false'] : ['false', 'true']) {
        const content = newContent(random);
        const form = uploadForm(content, name, { overwrite });
        await ledger.change(name, content, api.send('POST', `${path}/files/upload`, form));
      }
      if (random() < 0.4) await ledger.change(name, ABSENT, api.send('DELETE', `${path}/files?path=${name}`));
    },
    async verify() {
      const found = new Map();
      for (const { name } of await allItems(api, `${path}/files`))
        found.set(name, await download(api, `${path}/files/download?path=${name}`));
      ledger.check(found);
    },
  };
}

function findings(api, path) {
  const ledger = new Ledger();
  return {
    async step(random) {
      const title = ledger.nextName();
      const { id } = await ledger.change(title, '', api.send('POST', `${path}/findings`, { title }));
      const evidence = newContent(random);
      const form = uploadForm(evidence, 'proof.txt');
      await ledger.change(title, evidence, api.send('POST', `/findings/${id}/attachments`, form));
      if (random() < 0.4) await ledger.change(title, ABSENT, api.send('DELETE', `/findings/${id}`));
    },
    async verify() {
      const found = new Map();
      for (const { id, title } of await allItems(api, `${path}/findings`)) {
        const [attachment] = await allItems(api, `/findings/${id}/attachments`);
        found.set(
          title,
          attachment ? await download(api, `/findings/${id}/attachments/${attachment.id}`) : '',
        );
      }
      ledger.check(found);
    },
  };
}

function imports(api, path) {
  const ledger = new Ledger();
  const addresses = new Map();
  return {
    async step() {
      const name = ledger.nextName();
      const network = `2001:db8:${(addresses.size + 1).toString(16)}:`;
      const hosts = Array.from({ length: HOSTS }, (_, at) => `${network}:${at + 1}`);
      addresses.set(name, hosts);
      const ports = PORTS.map((port) => nmapPort(port));
      const report = nmapReport(...hosts.map((address) => nmapHost({ address, ports })));
      await ledger.change(name, report, api.send('POST', `${path}/ingest`, uploadForm(report, name)));
    },
    async verify() {
      const found = new Map();
      for (const { id, name } of await allItems(api, `${path}/imports`))
        found.set(name, await download(api, `${path}/imports/${id}/download`));
      ledger.check(found);

      // All that the kept reports hold, and nothing of any other.
      const hosts = [...found.keys()].flatMap((name) => addresses.get(name));
      const listed = async (list, describe) => (await allItems(api, `${path}/${list}`)).map(describe).sort();
      expect(await listed('assets', ({ value }) => value)).toEqual(hosts.sort());
      expect(await listed('ports', ({ host, port }) => `${host} ${port}`)).toEqual(
        hosts.flatMap((host) => PORTS.map((port) => `${host} ${port}`)).sort(),
      );
    },
  };
}

/** Each has an engagement of its own, as changes to one engagement take turns. */
export async function trackerWriters(api, label): Promise<Client[]> {
  const clients = [];
  for (const kind of [files, findings, imports]) {
    const name = `${kind.name} ${label}`;
    clients.push({ name, ...kind(api, (await newPentest(api, { name })).path) });
  }
  return clients;
}
