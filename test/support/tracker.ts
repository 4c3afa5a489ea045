import { expect } from 'vitest';
import { fileForm } from '../../lib/client/form.ts';

export const PASSWORD = 'correct horse battery';

/** Calls `/api/v1` with fixed headers. A plain object is sent as JSON, anything else as it is. */
export function apiClient(server, headers = {}) {
  async function send(method, path, body?, extraHeaders = {}) {
    const isJson = body?.constructor === Object || Array.isArray(body);
    const response = await fetch(`${server.url}/api/v1${path}`, {
      method,
      headers: { ...(isJson && { 'Content-Type': 'application/json' }), ...headers, ...extraHeaders },
      body: isJson ? JSON.stringify(body) : body,
      duplex: 'half',
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const parses = bytes.length > 0 && response.headers.get('Content-Type')?.startsWith('application/json');
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      body: parses ? JSON.parse(bytes.toString()) : undefined,
    };
  }
  const succeed = (method) => async (path, body?, extraHeaders?) => {
    const reply = await send(method, path, body, extraHeaders);
    expect(reply.status, `${method} ${path}: ${reply.body?.error}`).toBeLessThan(300);
    return reply.body;
  };
  return {
    server,
    headers,
    send,
    // These expect success and give the reply's body.
    get: succeed('GET'),
    post: succeed('POST'),
    put: succeed('PUT'),
    patch: succeed('PATCH'),
    delete: succeed('DELETE'),
  };
}

export function cookieClient(server, reply) {
  return apiClient(server, { Cookie: reply.headers.get('Set-Cookie').split(';')[0] });
}

/** Sets the server up, and returns a client signed in as its first owner. */
export async function setUpOwner(server) {
  const reply = await apiClient(server).send('POST', '/bootstrap', {
    org_name: 'Red Team',
    username: 'olive',
    password: PASSWORD,
  });
  expect(reply.status, reply.body?.error).toBe(201);
  return cookieClient(server, reply);
}

export async function signIn(server, username, password = PASSWORD) {
  const reply = await apiClient(server).send('POST', '/session', { username, password });
  expect(reply.status, reply.body?.error).toBe(200);
  return cookieClient(server, reply);
}

/** Another member of the owner's organization, who has turns of their own in the work queues. */
export async function newColleague(owner, username = 'colin') {
  const { org } = await owner.get('/me');
  await owner.post(`/orgs/${org.id}/members`, { username, password: PASSWORD, role: 'member' });
  return signIn(owner.server, username);
}

export async function keyClient(server, issuer, fields = {}) {
  const { key } = await issuer.post('/api-keys', { name: 'test key', ...fields });
  return apiClient(server, { Authorization: `Bearer ${key}` });
}

/** Creates an engagement, and returns it with its `path`. */
export async function newPentest(client, fields = {}) {
  const pentest = await client.post('/pentests', { name: 'Acme external', ...fields });
  return { ...pentest, path: `/pentests/${pentest.id}` };
}

export async function allItems(client, path) {
  const items = [];
  for (let page = 1; ; page++) {
    const reply = await client.get(`${path}${path.includes('?') ? '&' : '?'}page_size=500&page=${page}`);
    items.push(...reply.items);
    if (items.length >= reply.total) return items;
  }
}

/** Asserts a refusal's status, and that its one `error` field names the cause. */
export async function expectRefusal(pending, status, cause) {
  const reply = await pending;
  expect({ status: reply.status, body: reply.body }).toEqual({
    status,
    body: { error: expect.stringMatching(cause) },
  });
}

export function uploadForm(content, name, fields = {}) {
  return fileForm(new File([content], name), fields);
}

/** Brings a user who has an account into an organization, by an invitation. Gives the reply that signs them in. */
export async function joinOrg(admin, orgId, username, fields = {}) {
  const { token } = await admin.post(`/orgs/${orgId}/invitations`, fields);
  const body = { token, username, password: PASSWORD };
  const reply = await apiClient(admin.server).send('POST', '/invitations/sign-in', body);
  expect(reply.status, reply.body?.error).toBe(200);
  return reply;
}
