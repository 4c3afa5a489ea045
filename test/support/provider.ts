import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const CLIENT_SECRET = 'the-client.secret ~+:%';

const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
  <form method="post"><label>Subject <input name="subject"></label>
  <button>Allow</button><button name="deny" value="1">Deny</button></form>`;

function newKey() {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  return { ...privateKey.export({ format: 'jwk' }), kid: randomUUID() };
}

/**
 * A real OpenID provider on loopback, which knows anyone by the subject that they type. `people` holds further
 * claims by subject, and `profiles` those that only UserInfo gives. A handler in `faults` answers in place of
 * the provider at that path.
 */
export async function startProvider(redirectUrl: string, hostname = '127.0.0.1') {
  const people = {};
  const profiles = {};
  const faults = {};
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, issuer);
    if (faults[pathname]) return faults[pathname](response);
    if (!pathname.startsWith('/interaction/')) return provider.callback()(request, response);
    if (request.method === 'GET') return response.setHeader('Content-Type', 'text/html').end(LOGIN_PAGE);
    const form = new URLSearchParams(await text(request));
    const result = form.has('deny')
      ? { error: 'access_denied' }
      : { login: { accountId: form.get('subject') } };
    await provider.interactionFinished(request, response, result);
  });
  await once(server.listen(0, hostname), 'listening');
  const issuer = `http://${hostname}:${(server.address() as AddressInfo).port}`;

  const withNewKey = () =>
    new Provider(issuer, {
      clients: [{ client_id: 'parapet', client_secret: CLIENT_SECRET, redirect_uris: [redirectUrl] }],
      jwks: { keys: [newKey()] },
      cookies: { keys: ['for tests'], long: { sameSite: 'lax' } },
      features: { devInteractions: { enabled: false } },
      claims: { profile: ['name', 'preferred_username'], email: ['email', 'email_verified'] },
      conformIdTokenClaims: false,
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_context, sub) => ({
        accountId: sub,
        claims: (use) => ({ sub, ...people[sub], ...(use === 'userinfo' && profiles[sub]) }),
      }),
      async loadExistingGrant({ oidc }) {
        const grant = new oidc.provider.Grant({ clientId: 'parapet', accountId: oidc.session.accountId });
        grant.addOIDCScope('openid profile email');
        await grant.save();
        return grant;
      },
    });
  let provider = withNewKey();

  return {
    issuer,
    people,
    profiles,
    faults,
    settings: { issuer, client_id: 'parapet', client_secret: CLIENT_SECRET, name: 'Acme ID' },
    rotateKeys() {
      provider = withNewKey();
    },
    mend() {
      for (const path of Object.keys(faults)) delete faults[path];
    },
    /** Fills in the provider's page as a new browser would, and gives the query that it comes back with. */
    async answer(url: string, form: Record<string, string>) {
      const cookies = new Map();
      let next = new URL(url);
      while (next.origin === issuer) {
        const reply = await fetch(next, {
          redirect: 'manual',
          headers: { Cookie: [...cookies.values()].join('; ') },
          ...(next.pathname.startsWith('/interaction/') && {
            method: 'POST',
            body: new URLSearchParams(form),
          }),
        });
        for (const line of reply.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
        if (!reply.headers.has('Location')) throw new Error(await reply.text());
        next = new URL(reply.headers.get('Location'), issuer);
      }
      return next.search;
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
