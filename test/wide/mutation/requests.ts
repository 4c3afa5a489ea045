import { expect } from 'vitest';
import { mutateText } from '../../mutation/mutate.ts';
import { HANG_MS, runTrials } from '../../mutation/trials.ts';

/** Longer ones are refused before any route sees them. */
const MAX_PART = 2500;

const escaped = (part) => encodeURIComponent(Buffer.from(String(part)).toString()).slice(0, MAX_PART);

/** Fills each `{name}` of a path, now and then with a changed value. */
export function pathFor(random, template: string, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) =>
    escaped(random.oneIn(12) ? mutateText(random, String(values[name])) : values[name]),
  );
}

export function queryOf(parameters) {
  const pairs = Object.entries(parameters ?? {}).map(([name, value]) => {
    const isPlain =
      typeof value === 'string' || (Array.isArray(value) && value.every((item) => typeof item !== 'object'));
    return `${escaped(name)}=${escaped(isPlain ? value : JSON.stringify(value))}`;
  });
  return `?${pairs.join('&')}`.slice(0, 3 * MAX_PART);
}

const HEADERS = {
  Accept: 'application/taxii+json; version="2.1";q=0.5, */*',
  'Accept-Encoding': 'gzip;q=0.5, identity',
  'Content-Type': 'application/json; charset=utf-8',
  'Content-Encoding': 'identity',
  'If-Match': 'W/"1", *',
  Origin: 'http://127.0.0.1:9000',
  'X-Forwarded-For': '192.0.2.1, [2001:db8::1]:80',
  'X-Forwarded-Proto': 'https',
  'X-TAXII-Content-Type': 'urn:taxii.mitre.org:message:xml:1.1',
  'X-TAXII-Accept': 'urn:taxii.mitre.org:message:xml:1.1',
};

export function mutatedHeader(random, seeds = HEADERS) {
  const [name, value] = random.pick(Object.entries(seeds));
  return {
    [name]: mutateText(random, value)
      .replace(/[^\t -~\x80-\xff]/g, '')
      .slice(0, MAX_PART),
  };
}

/** Sends each request that `make` gives. None may get a 5xx, go unanswered or make the server log an error. */
export async function tryRequests(server, name: string, perRound: number, make, afterSuccess = undefined) {
  const logged = server.output().length;
  async function send({ method = 'GET', path, headers, body }) {
    const signal = AbortSignal.timeout(HANG_MS);
    const response = await fetch(server.url + path, { method, headers, body, signal, redirect: 'manual' });
    const text = await response.text();
    // TAXII 1 answers 200 whatever happens.
    if (response.status >= 500 || text.includes('Internal server error')) {
      await fetch(`${server.url}/management/health`).then((reply) => reply.text());
      throw new Error(
        server
          .output()
          .split(' ERROR ')
          .at(-1)
          .replace(/^.*?error=/, '') || text,
      );
    }
    return response.ok && !/status_type="(?!SUCCESS)/.test(text);
  }
  const accepted = await runTrials(name, perRound, make, async (request) => {
    const isAccepted = await send(request);
    for (const next of (isAccepted && afterSuccess) || []) await send(next);
    return isAccepted;
  });
  expect(
    server
      .output()
      .slice(logged)
      .match(/ERROR .*/g),
  ).toBeNull();
  return accepted;
}
