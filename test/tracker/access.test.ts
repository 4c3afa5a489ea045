import { beforeAll, describe, expect, test } from 'vitest';
import { expectValidOpenApi } from '../support/openapi.ts';
import { useServer } from '../support/server.ts';
import { apiClient, keyClient, PASSWORD, setUpOwner, signIn } from '../support/tracker.ts';
import {
  furnishEngagement,
  idFor,
  inputsOf,
  operations,
  pathOf,
  sampleOf,
  withStandIns,
} from '../support/world.ts';

// The expected rights are written out here as rules, apart from the definitions that they check.
const ROLES = ['viewer', 'member', 'admin', 'owner'];
const PUBLIC = /^(GET \/(health|ready|openapi\.json|cvss\/score|bootstrap)|POST \/(bootstrap|session))$/;
const LEAST_ROLES = [
  // Anyone may leave. Who may remove others is tested with the members.
  [/^DELETE .*\/members\//, 'viewer'],
  [/^(PATCH|DELETE) \/orgs\/\{org_id\}$/, 'owner'],
  [/^GET \/audit|^(?!GET).* \/(orgs\/.*\/members|org\/)|^DELETE \/pentests\/\{pentest_id\}$/, 'admin'],
  [/ \/org\/report-template/, 'admin'],
  [/ \/api-keys/, 'member'],
  [/^GET | \/(session|account)/, 'viewer'],
  [/./, 'member'],
];
const NOT_FOR_AGENTS =
  / \/(orgs|org\/intel-links|api-keys|account|session|audit)|^(?!GET).*(\/pentests(\/\{pentest_id\})?|instructions|\/library(\/\{entry_id\})?|reveal|retest)$/;

const server = useServer(() => withStandIns());
const callers = {};
const ids = {};
let document: unknown;

beforeAll(async () => {
  const owner = await setUpOwner(server);
  ids.ours = await furnishEngagement(owner, 'ours-secret');
  ids.sibling = await furnishEngagement(owner, 'sibling');
  for (const role of ROLES.slice(0, -1)) {
    await owner.post(`/orgs/${ids.ours.org_id}/members`, { username: role, role, password: PASSWORD });
    callers[role] = await signIn(server, role);
  }
  const founder = await signIn(server, 'olive');
  const elsewhere = await founder.post('/orgs', { name: 'Elsewhere' });
  await founder.post(`/orgs/${elsewhere.id}/members`, {
    username: 'stranger',
    role: 'owner',
    password: PASSWORD,
  });
  const stranger = await signIn(server, 'stranger');
  ids.foreign = await furnishEngagement(stranger, 'foreign');
  Object.assign(callers, {
    owner,
    stranger,
    nobody: apiClient(server),
    agent: await keyClient(server, owner, { pentest_id: ids.ours.pentest_id }),
    siblingAgent: await keyClient(server, owner, { pentest_id: ids.sibling.pentest_id }),
  });
  document = await owner.get('/openapi.json');
});

/** An unknown parameter is refused right after the access check, so this changes nothing. */
async function outcome(caller, operation, pathIds = ids.ours) {
  const { status, body } = await callers[caller].send(
    operation.method,
    `${pathOf(operation, pathIds)}?knock=1`,
  );
  return status === 400 && body.error.includes('knock') ? 'admitted' : status;
}

function call(caller, operation, own, changes = {}) {
  const { query, body } = inputsOf(document, operation);
  const parameters = { ...sampleOf(query, '', own), ...changes.query };
  if (parameters.asset_id) delete parameters.value;
  const json = body && { ...sampleOf(body, '', own), ...changes.body };
  return callers[caller].send(
    operation.method,
    `${pathOf(operation, own)}?${new URLSearchParams(parameters)}`,
    json,
  );
}

/** Each way to name one of `theirs` in an input, leaving the rest of it alone. */
function* foreignReferences(schema, own, theirs) {
  for (const [field, property] of Object.entries(schema?.properties ?? {})) {
    const isNode = ['node', 'from', 'to'].includes(field) && !schema.properties.days;
    if (isNode || idFor(field, theirs)) yield { [field]: sampleOf(property, field, theirs) };
    else if (/_ids?$/.test(field)) throw new Error(`No resource is known for ${field}`);
    for (const item of foreignReferences(property.items, own, theirs)) {
      yield { [field]: [{ ...sampleOf(property.items, field, own), ...item }] };
    }
  }
}

test('the OpenAPI document is valid and has every operation', async () => {
  await expectValidOpenApi(document);
  const described = Object.values(document.paths).flatMap(Object.values);
  expect(new Set(described.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

describe.each(operations)('$route', (operation) => {
  const { route, method, template } = operation;
  const namesSomething = template.includes('{');

  test('admits exactly the callers that it should', async () => {
    const least = ROLES.indexOf(LEAST_ROLES.find(([pattern]) => pattern.test(route))[1]);
    const agent = NOT_FOR_AGENTS.test(route) || least > 1 ? 403 : 'admitted';
    const expected = {
      nobody: 401,
      ...Object.fromEntries(ROLES.map((role, rank) => [role, rank >= least ? 'admitted' : 403])),
      agent,
      siblingAgent: namesSomething && !/\{(org|entry|key|link)_id/.test(template) ? 404 : agent,
      stranger: namesSomething ? 404 : 'admitted',
    };
    for (const caller of Object.keys(expected)) {
      expect([caller, await outcome(caller, operation)]).toEqual([
        caller,
        PUBLIC.test(route) ? 'admitted' : expected[caller],
      ]);
    }
  });

  if (template.split('{').length > 2) {
    test('refuses a child under the wrong parent', async () => {
      const child = /\{(\w+)\}[^{]*$/.exec(template)[1];
      const other = child === 'user_id' ? ids.foreign : ids.sibling;
      expect(await outcome('owner', operation, { ...ids.ours, [child]: other[child] })).toBe(404);
    });
  }

  if (PUBLIC.test(route)) return;

  test("refuses another organization's ids in its query and body, and shows nothing of it", async () => {
    for (const [part, schema] of Object.entries(inputsOf(document, operation))) {
      for (const reference of foreignReferences(schema, ids.foreign, ids.ours)) {
        const { status, body } = await call('stranger', operation, ids.foreign, { [part]: reference });
        // The audit log outlives what it names, so there an id only filters.
        if (template === '/audit') expect(body.items).toEqual([]);
        else expect([reference, status], body?.error).toEqual([reference, 404]);
      }
    }
    if (method !== 'GET') return;
    expect((await call('stranger', operation, ids.foreign)).bytes.toString()).not.toContain('ours-secret');
    expect((await call('siblingAgent', operation, ids.sibling)).bytes.toString()).not.toContain(
      'ours-secret',
    );
  });

  if (method === 'GET' && operation.reply) {
    test('answers as its definition says', async () => {
      const { status, body } = await call('owner', operation, ids.ours, {
        query: {
          ...(/files\/read/.test(route) && { path: 'sample' }),
          ...(/\/diff$/.test(route) && { against: ids.sibling.pentest_id }),
        },
      });
      expect(status, body.error).toBe(200);
      expect(operation.reply.parse(body)).toEqual(body);
    });
  }
});
