import { expect } from 'vitest';
import { apiClient, PASSWORD } from './tracker.ts';

/** Sets up a server that has a `domain`, and so asks for the token that it printed. */
export async function setUpWithToken(server) {
  const reply = await apiClient(server).send('POST', '/bootstrap', {
    org_name: 'Red Team',
    username: 'olive',
    password: PASSWORD,
    setup_token: setupTokenOf(server),
  });
  expect(reply.status, reply.body?.error).toBe(201);
  return withCookiesOf(apiClient(server), reply);
}

export function setupTokenOf(server) {
  return /setup_token: (\w+)/.exec(server.output())[1];
}

/** The same browser, once it has stored a reply's cookies. */
export function withCookiesOf(client, reply) {
  const pairs = [...(client.headers.Cookie?.split('; ') ?? []), ...reply.headers.getSetCookie()];
  const cookies = new Map(pairs.map((pair) => [pair.split('=')[0], pair.split(';')[0]]));
  return apiClient(client.server, { Cookie: [...cookies.values()].join('; ') });
}

/** What the panel does, as calls to the API. Each gives the last reply, and the browser after it. */
export function signOnSteps(server, provider) {
  async function visit(form, client = apiClient(server), path = '/single-sign-on', body = {}) {
    const begun = await client.send('POST', path, body);
    expect(begun.status, begun.body.error).toBe(200);
    return { browser: withCookiesOf(client, begun), response: await provider.answer(begun.body.url, form) };
  }
  async function finish({ browser, response }, path = '/single-sign-on/session', body = {}) {
    const reply = await browser.send(path.startsWith('/account') ? 'PUT' : 'POST', path, {
      response,
      ...body,
    });
    return { ...reply, browser: withCookiesOf(browser, reply) };
  }
  const visitToLink = (client, subject) =>
    visit({ subject }, client, '/account/identity/start', { current_password: PASSWORD });
  return {
    visit,
    finish,
    visitToLink,
    signOn: async (subject, body = {}) => finish(await visit({ subject }), undefined, body),
    join: async (subject, body) => finish(await visit({ subject }), '/single-sign-on/invitation', body),
    link: async (client, subject) => finish(await visitToLink(client, subject), '/account/identity'),
  };
}
