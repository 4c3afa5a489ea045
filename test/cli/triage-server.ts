import { beforeAll, beforeEach, expect } from 'vitest';
import { scratchFolder, useServer } from '../support/server.ts';
import { newPentest, setUpOwner } from '../support/tracker.ts';
import { runCli } from './parapet-cli.ts';

export const at = (host) => `https://192.0.2.${host}/`;

/** One line of a nuclei report. */
export function seen(rule, host, evidence = `seen on ${host}`, info = {}) {
  const result = {
    'template-id': rule,
    info: { name: `Rule ${rule}`, severity: 'high', ...info },
    type: 'http',
    ip: `192.0.2.${host}`,
    host: `192.0.2.${host}`,
    'matched-at': at(host),
    'extracted-results': [evidence],
  };
  return `${JSON.stringify(result)}\n`;
}

/** A server, and for each test a new engagement that the CLI works on with the owner's key. */
export function useTriageServer() {
  const server = useServer();
  const folder = scratchFolder();
  let key: string;
  let count = 0;
  const fixture = {
    server,
    folder,
    owner: undefined,
    pentest: undefined,
    ref: (number) => `${fixture.pentest.code}-00${number}`,
    cli: (line, options = {}) =>
      runCli(line, { url: server.url, key, pentest: fixture.pentest.id, folder, ...options }),
    async ok(line, options?) {
      const outcome = await fixture.cli(line, options);
      expect(outcome.code, `${line}: ${outcome.stderr}`).toBe(0);
      return outcome.stdout;
    },
    json: async (line, options?) => JSON.parse(await fixture.ok(`${line} --json`, options)),
    ingest: (...results) =>
      fixture.owner.post(`${fixture.pentest.path}/ingest`, { content: results.join('') }),
    write: (fields) => fixture.owner.post(`${fixture.pentest.path}/findings`, fields),
    /** The options that run a command with a key for this engagement. */
    async agent(pentest = fixture.pentest.id) {
      const issued = await fixture.owner.post('/api-keys', { name: 'agent', pentest_id: pentest });
      return { key: issued.key, pentest };
    },
  };
  beforeAll(async () => {
    fixture.owner = await setUpOwner(server);
    ({ key } = await fixture.owner.post('/api-keys', { name: 'laptop' }));
  });
  beforeEach(async () => {
    fixture.pentest = await newPentest(fixture.owner, { code: `T${++count}` });
  });
  return fixture;
}
