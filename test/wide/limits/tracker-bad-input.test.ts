import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { keyClient, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { fillEngagement, inputsOf, operations, pathOf, sampleOf, withStandIns } from '../../support/world.ts';

const TEXTS = [
  'a\0b',
  '\ud800',
  '',
  '\'"\\%_../',
  '-1',
  '9'.repeat(30),
  '2147483648',
  '0000-00-00',
  'é😀'.repeat(700),
];
const VALUES = [
  ...TEXTS,
  'x'.repeat(300_000),
  null,
  true,
  2 ** 31,
  1e308,
  -0.5,
  [null],
  ['\0'],
  { '\0': '\ud800' },
  { key: 'a\0' },
  JSON.parse(`${'{"a":'.repeat(2000)}1${'}'.repeat(2000)}`),
];

const server = useServer(() => withStandIns());
const given = {};
beforeAll(async () => {
  const owner = await setUpOwner(server);
  const ids = await fillEngagement(owner, 'sample');
  Object.assign(given, {
    ids,
    client: await keyClient(server, owner),
    document: await owner.get('/openapi.json'),
  });
});

/** The sample, with one field at a time, at any depth, replaced by each bad value. */
function* mutations(schema, field, values) {
  const shape = schema.anyOf?.[0] ?? schema;
  if (field) yield* values;
  for (const [name, property] of Object.entries(shape.properties ?? {})) {
    for (const value of mutations(property, name, values))
      yield { ...sampleOf(shape, field, given.ids), [name]: value };
  }
  if (shape.items?.properties) for (const value of mutations(shape.items, '', values)) yield [value];
}

// Deleting comes last and from the inside out, so that the rest finds its rows.
const rank = ({ method, template }) =>
  method === 'DELETE' ? 1000 - template.length + (template.startsWith('/orgs') ? 1000 : 0) : 0;

test.each(operations.toSorted((a, b) => rank(a) - rank(b)))(
  'no input to $route gives a 500',
  async (operation) => {
    const { ids, client, document } = given;
    const { query, body } = inputsOf(document, operation);
    const [goodQuery, goodBody] = [sampleOf(query, '', ids), body && sampleOf(body, '', ids)];
    async function attempt(parameters, content, pathIds = ids) {
      const reply = await client.send(
        operation.method,
        `${pathOf(operation, pathIds)}?${new URLSearchParams(parameters)}`,
        content,
      );
      const input = JSON.stringify([parameters, content]).slice(0, 300);
      expect(reply.status, `${input}\n${reply.status < 500 ? '' : server.output().slice(-600)}`).toBeLessThan(
        500,
      );
      if (reply.status >= 400) expect(reply.body.error, input).toMatch(/\w+ \w+/);
    }

    for (const [, name] of operation.template.matchAll(/\{(\w+)\}/g)) {
      for (const id of ['9'.repeat(15), '9'.repeat(30), '%00'])
        await attempt(goodQuery, goodBody, { ...ids, [name]: id });
    }
    for (const parameters of mutations(query, '', TEXTS)) await attempt(parameters, goodBody);
    for (const content of body ? mutations(body, '', VALUES) : []) await attempt(goodQuery, content);
    for (const text of operation.upload ? TEXTS : []) {
      await attempt(goodQuery, uploadForm(text, text));
      for (const field of Object.keys(operation.upload.fields.shape))
        await attempt(goodQuery, uploadForm('x', 'x', { [field]: text }));
    }
    await Promise.all([1, 2, 3].map(() => attempt(goodQuery, goodBody)));
  },
);
