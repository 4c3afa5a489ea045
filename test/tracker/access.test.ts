import { beforeAll, describe, expect, test } from 'vitest';
import { scanEnded } from '../backup/fill-every-table.ts';
import { expectValidOpenApi } from '../support/openapi.ts';
import { useServer } from '../support/server.ts';
import { apiClient, expectRefusal, keyClient, PASSWORD, setUpOwner, signIn } from '../support/tracker.ts';
import {
  fillEngagement,
  foreignReferences,
  inputsOf,
  operations,
  pathOf,
  sendSample,
  withStandIns,
} from '../support/world.ts';

// The expected rights are written out here as rules, apart from the definitions that they check.
const ROLES = ['viewer', 'member', 'admin', 'owner'];
const PUBLIC =
  /^(GET \/(health|ready|openapi\.json|cvss\/score|destructions\/receipt\.html|bootstrap)|POST \/(bootstrap|session|session\/code|invitations\/.*|single-sign-on.*))$/;
const LEAST_ROLES = [
  [/^(?!GET).* \/pentests\/.*\/members/, 'admin'],
  // Anyone may leave. Who may remove others is tested with the members.
  [/^DELETE .*\/members\//, 'viewer'],
  [/^(PATCH|DELETE) \/orgs\/\{org_id\}$/, 'owner'],
  [/^GET \/audit|^(?!GET).* \/(orgs\/.*\/members|org\/)|^DELETE \/pentests\/\{pentest_id\}$/, 'admin'],
  [/ \/org\/report-template|\/invitations/, 'admin'],
  [/\{org_id\}\/destruction$/, 'owner'],
  [/\{pentest_id\}\/destruction$/, 'admin'],
  [/ \/pentests\/(import|\{pentest_id\}\/export)$/, 'admin'],
  [/ \/api-keys/, 'member'],
  [/^GET | \/(session|account)/, 'viewer'],
  [/./, 'member'],
];
const NOT_FOR_AGENTS =
  / \/(orgs|org\/intel-links|api-keys|account|session|audit|destructions)|^(?!GET).*(\/pentests(\/\{pentest_id\})?|instructions|\/library(\/\{entry_id\})?|reveal|report\/template|retest)$/;
const LEFT_TO_PEOPLE =
  /\/members$|\/(restore|accept|proposals\/bulk)$|^DELETE .*\/imports\/|^PATCH .*\/printed$|\/waivers|^POST .*\/reports$|\/reports\/.*\/download$/;
const FOR_DELETED_FINDINGS = /\/(revisions|restore)$/;

function leastRank(route) {
  return ROLES.indexOf(LEAST_ROLES.find(([pattern]) => pattern.test(route))[1]);
}

function isForAgents(route) {
  return !NOT_FOR_AGENTS.test(route) && !LEFT_TO_PEOPLE.test(route) && leastRank(route) <= 1;
}

const server = useServer(() => withStandIns());
const callers = {};
const ids = {};
let document: unknown;

beforeAll(async () => {
  const owner = await setUpOwner(server);
  ids.ours = await fillEngagement(owner, 'ours-secret');
  ids.sibling = await fillEngagement(owner, 'sibling');
  ids.completed = await fillEngagement(owner, 'completed');
  ids.deleted = await fillEngagement(owner, 'deleted');
  await owner.delete(`/findings/${ids.deleted.finding_id}`);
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
  ids.foreign = await fillEngagement(stranger, 'foreign');
  Object.assign(callers, {
    owner,
    stranger,
    nobody: apiClient(server),
    agent: await keyClient(server, owner, { pentest_id: ids.ours.pentest_id }),
    publisher: await keyClient(server, owner, { pentest_id: ids.ours.pentest_id, can_publish: true }),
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
  return sendSample(callers[caller], document, operation, own, changes);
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
    const least = leastRank(route);
    const agent = isForAgents(route) ? 'admitted' : 403;
    const expected = {
      nobody: 401,
      ...Object.fromEntries(ROLES.map((role, rank) => [role, rank >= least ? 'admitted' : 403])),
      agent,
      publisher: agent,
      siblingAgent:
        namesSomething && !/\{(org|entry|field|key|link|template)_id/.test(template) ? 404 : agent,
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
      const other = ['user_id', 'invitation_id'].includes(child) ? ids.foreign : ids.sibling;
      expect(await outcome('owner', operation, { ...ids.ours, [child]: other[child] })).toBe(404);
    });
  }

  if (template.includes('{finding_id}')) {
    const reaches = FOR_DELETED_FINDINGS.test(route);
    test(`${reaches ? 'reaches' : 'does not find'} a deleted finding`, async () => {
      expect(await outcome('owner', operation, ids.deleted)).toBe(reaches ? 'admitted' : 404);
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

test('no query or body can name a deleted finding or its places', async () => {
  const { finding_id, draft_id } = ids.deleted;
  const live = { ...ids.deleted, finding_id: draft_id };
  const gone = { ...ids.deleted, draft_id: finding_id };
  const tried = new Set();
  for (const operation of operations) {
    for (const [part, schema] of Object.entries(inputsOf(document, operation))) {
      for (const reference of foreignReferences(schema, live, gone)) {
        const [field] = Object.keys(reference);
        if (!/^(finding_id|occurrence_id|from)/.test(field)) continue;
        tried.add(field);
        const { status, body } = await call('owner', operation, live, { [part]: reference });
        expect([operation.route, field, status], body?.error).toEqual([operation.route, field, 404]);
      }
    }
  }
  expect(tried).toEqual(new Set(['finding_id', 'finding_ids', 'occurrence_ids', 'from']));
});

describe.each([false, true])('in a completed engagement, its key with can_publish %s', (can_publish) => {
  const guarded = operations.filter(({ route }) => !PUBLIC.test(route));
  let before: unknown;

  /** What the key reads of its engagement. */
  async function contents() {
    const replies = {};
    for (const operation of guarded) {
      const { route, method, reply, template } = operation;
      if (method === 'GET' && reply && template.includes('{') && isForAgents(route))
        replies[route] = (await call('late', operation, ids.completed)).body;
    }
    return replies;
  }

  beforeAll(async () => {
    const { pentest_id } = ids.completed;
    callers.late = await keyClient(server, callers.owner, { pentest_id, can_publish });
    await scanEnded(callers.owner, ids.completed);
    await callers.owner.patch(`/pentests/${pentest_id}`, { status: 'completed' });
    before = await contents();
  });

  test.each(guarded.filter(({ method }) => method !== 'GET'))('is refused $route', (operation) =>
    isForAgents(operation.route)
      ? expectRefusal(call('late', operation, ids.completed), 409, /is completed/)
      : expectRefusal(call('late', operation, ids.completed), 403, /key for one engagement/),
  );

  test('still reads it, and has changed nothing', async () => {
    expect(before['GET /findings/{finding_id}']).toMatchObject({ title: 'completed', proposals: 1 });
    expect(await contents()).toEqual(before);
  });
});
