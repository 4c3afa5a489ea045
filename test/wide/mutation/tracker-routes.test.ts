import { beforeAll, expect, test } from 'vitest';
import { mutateFile, mutateValue } from '../../mutation/mutate.ts';
import * as seeds from '../../mutation/seeds.ts';
import { useServer } from '../../support/server.ts';
import { keyClient, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { fillEngagement, idFor, inputsOf, operations, sampleOf, withStandIns } from '../../support/world.ts';
import { mutatedHeader, pathFor, queryOf, tryRequests } from './requests.ts';

const server = useServer(() => withStandIns());
const given = {};
beforeAll(async () => {
  const owner = await setUpOwner(server);
  Object.assign(given, {
    ids: await fillEngagement(owner, 'sample'),
    // No name ever comes into this one's scope, so that no scan looks one up.
    spareIds: await fillEngagement(owner, 'spare'),
    cookie: owner.headers,
    key: (await keyClient(server, owner)).headers,
    document: await owner.get('/openapi.json'),
  });
});

const TEXTS = [
  [/^values?$|affected_asset|^host$/, seeds.ASSET_VALUES],
  [/cidr|range/, seeds.RANGES],
  [/vector/, [seeds.VECTOR]],
  [/description|remediation|summary|notes|impact/, [seeds.MARKDOWN]],
  [/ports$/, ['22,80-90']],
  [/_at$|since|until|before|after/, [seeds.INSTANT]],
  [/url/, ['https://example.com/a']],
  [/^path$/, ['sample', '/a/{b}']],
  [/zone/, ['Europe/Paris']],
  [/^(start|end|from|to)$/, ['09:00', '17:30']],
  [/^method$/, ['GET', 'POST']],
  [/^document$/, seeds.API_DOCUMENTS],
];

/** A value that mostly fits the schema, with some of its optional fields and its extreme numbers. */
function generate(random, schema, field, ids) {
  if (schema.$ref)
    return generate(random, given.document.components.schemas[schema.$ref.split('/').at(-1)], field, ids);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return generate(random, random.pick(choices), field, ids);
  if (schema.enum) return random.pick(schema.enum);
  if (schema.type === 'null') return null;
  if (schema.type === 'boolean') return random.oneIn(2);
  if (schema.type === 'array')
    return Array.from({ length: random.pick([1, 1, 2]) }, () =>
      generate(random, schema.items ?? {}, field, ids),
    );
  if (schema.type === 'object') {
    const properties = Object.entries(schema.properties ?? {});
    const chosen = properties.filter(
      ([name]) => schema.required?.includes(name) || random.oneIn(1 + properties.length / 2),
    );
    return Object.fromEntries(
      chosen.map(([name, property]) => [name, generate(random, property, name, ids)]),
    );
  }
  if (schema.type === 'integer' && field === 'from') return ids.draft_id;
  if (/integer|number/.test(schema.type))
    return idFor(field, ids) ?? random.pick([1, 2, schema.minimum ?? 0, schema.maximum ?? 2 ** 53 - 1]);
  if (schema.format === 'date') return random.pick(['2024-02-29', '0001-01-01', '9999-12-31']);
  if (schema.maxLength && random.oneIn(10))
    return random.pick(['a', '語']).repeat(Math.min(schema.maxLength, 20_000));
  const texts = TEXTS.find(([pattern]) => pattern.test(field))?.[1] ?? [];
  const sample = sampleOf(schema, field, ids);
  return random.pick([...texts, ...texts, sample === 'sample' ? `sample${random.below(50)}` : sample]);
}

function requestFor(random, operation, ids) {
  const { method, template, upload } = operation;
  const schemas = inputsOf(given.document, operation);
  const multipart =
    given.document.paths[template][method.toLowerCase()].requestBody?.content['multipart/form-data'];
  const changed = (value, odds) => (random.oneIn(odds) ? mutateValue(random, value) : value);
  const query = changed(generate(random, schemas.query, '', ids), schemas.body || upload ? 12 : 2);
  const headers = { ...given.key, ...(schemas.body && { 'Content-Type': 'application/json' }) };
  let body = schemas.body && JSON.stringify(changed(generate(random, schemas.body, '', ids), 1.5));
  if (upload && random.oneIn(3)) {
    body = mutateFile(random, seeds.FORM);
    Object.assign(headers, seeds.FORM_TYPE);
  } else if (upload) {
    const { file, ...fields } = Object(changed(generate(random, multipart.schema, '', ids), 2));
    const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value ?? 'a.png'));
    const texts = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, asText(value)]));
    body = uploadForm(mutateFile(random, random.pick(seeds.PICTURES)), asText(file), texts);
  }
  if (random.oneIn(8)) Object.assign(headers, mutatedHeader(random));
  return { method, path: `/api/v1${pathFor(random, template, ids)}${queryOf(query)}`, headers, body };
}

const at = (path, method = 'GET', body = undefined, headers = {}) => ({
  ...{ method, body, path: `/api/v1${path}` },
  headers: { ...given.key, ...headers },
});

test.each(Object.keys(seeds.REPORTS))('a mutated %s report is stored or refused', async (format) => {
  const make = (random) =>
    at(
      `/pentests/${given.ids.pentest_id}/ingest?format=${format}`,
      'POST',
      mutateFile(random, random.pick(seeds.REPORTS[format])),
    );
  expect(await tryRequests(server, `ingest ${format}`, 15, make)).toBeGreaterThan(0);
});

test('a mutated API document is refused, or stored and exported', async () => {
  const path = `/assets/${given.ids.asset_id}/api-endpoints`;
  const make = (random) => {
    const document = mutateFile(random, random.pick(seeds.API_DOCUMENTS)).toString();
    return at(`${path}/bulk`, 'POST', JSON.stringify({ document }), { 'Content-Type': 'application/json' });
  };
  expect(await tryRequests(server, 'API documents', 25, make, [at(`${path}/openapi`)])).toBeGreaterThan(0);
});

test('a mutated Word template is refused, or can be filled', async () => {
  const make = (random) =>
    at('/org/report-template', 'PUT', uploadForm(seeds.mutatedTemplate(random), 'a.docx'));
  const report = at(`/pentests/${given.spareIds.pentest_id}/report.docx`);
  expect(await tryRequests(server, 'Word templates', 20, make, [report])).toBeGreaterThan(0);
});

test('mutated credentials are refused', async () => {
  const make = (random) => ({
    path: '/api/v1/me',
    headers: mutatedHeader(random, { ...given.key, ...given.cookie }),
  });
  await tryRequests(server, 'tracker credentials', 30, make);
});

// Reads meet what the writes left. Archiving and deleting come late, so that the rest finds its rows.
function rank({ route, method, template }) {
  if (method === 'DELETE') return 1000 - template.length + (template.startsWith('/orgs') ? 1000 : 0);
  if (/^PATCH \/pentests\/\{pentest_id\}$|archive/.test(route)) return 2;
  return method === 'GET' ? 1 : 0;
}

test.each(operations.toSorted((a, b) => rank(a) - rank(b)))(
  '$route answers every mutated request',
  async (operation) => {
    const ids =
      operation.method === 'DELETE' || /scan|task/.test(operation.template) ? given.spareIds : given.ids;
    await tryRequests(server, operation.route, 6, (random) => requestFor(random, operation, ids));
  },
);
