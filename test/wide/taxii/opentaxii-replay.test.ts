import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { differences } from './opentaxii-differences.ts';
import { expected, recording, useInheritedServer } from './opentaxii-fixture.ts';
import { type Answer, meaningOf, type Sent } from './opentaxii-meaning.ts';

const { domain, count_blocks_in_poll_responses, ...taxii2 } = recording.server_settings;
const server = useInheritedServer({
  settings: { domain, taxii2, taxii1: { count_blocks_in_poll_responses } },
  // Discovery is kept open, as an operator would, and the statuses are kept from expiring.
  seedSql: `
    update services set _properties = '{"authentication_required": false, ' || substr(_properties, 2)
    where id = 'discovery';
    update opentaxii_job set completed_timestamp = now() at time zone 'utc'`,
});

/** Unlike `fetch`, this adds no Accept header. */
function send({ method, path, headers, body }: Sent): Promise<Answer> {
  return new Promise((resolve, reject) => {
    request(server.url + path, { method, headers }, async (response) =>
      resolve({
        status: response.statusCode,
        headers: response.headers,
        body: await text(response),
      } as Answer),
    )
      .on('error', reject)
      .end(body);
  });
}

async function withToken(headers: Record<string, string>) {
  const [, name] = /<token of (\w+)>/.exec(headers.Authorization ?? '') ?? [];
  if (!name) return headers;
  const { username, password } = expected.accounts.find((account) => account.username === name);
  const { body } = await send({
    method: 'POST',
    path: '/management/auth',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ username, password }),
  });
  return { ...headers, Authorization: `Bearer ${JSON.parse(body).token}` };
}

// In the recorded order: the later exchanges change data.
test.each<{ name: string; request: Sent; response: Answer }>(recording.exchanges)(
  '$name',
  async ({ name, request, response }) => {
    const wanted = meaningOf(response);
    const rules = differences.filter(({ exchanges }) =>
      exchanges instanceof RegExp ? exchanges.test(name) : exchanges.includes(name),
    );
    for (const { change } of rules) change(wanted, request);
    const answer = await send({ ...request, headers: await withToken(request.headers) });
    expect(meaningOf(answer), rules.map((rule) => rule.text).join('; ')).toEqual(wanted);
  },
);

test('every accepted difference is about recorded exchanges', () => {
  const names = recording.exchanges.map(({ name }) => name);
  for (const { exchanges } of differences) {
    expect(names).toEqual(
      expect.arrayContaining(exchanges instanceof RegExp ? [expect.stringMatching(exchanges)] : exchanges),
    );
  }
});
