import { expect, test } from 'vitest';
import { parseSettings } from '../../../lib/config/settings.ts';
import { redirectUrlOf } from '../../../lib/config/single-sign-on.ts';
import { personIn } from '../../../lib/tracker/single-sign-on/person.ts';

const oidc = { issuer: 'https://login.example', client_id: 'parapet', client_secret: 'hush-hush' };
const domain = 'parapet.example';

test.each([
  [{ password_sign_in: false }, /^password_sign_in can be false only with oidc.issuer/],
  [{ oidc }, /^domain must be set/],
  [{ oidc, domain: 'http://parapet.example' }, /^domain must use https/],
  [{ domain, oidc: { ...oidc, issuer: undefined } }, /^oidc.issuer must be set/],
  [{ domain, oidc: { ...oidc, client_id: undefined } }, /^oidc.client_id must be set/],
  ...[
    'http://login.example',
    'http://127.0.0.1.example',
    'http://notlocalhost',
    'login.example',
    'https://a:b@login.example',
    'https://login.example/?x',
  ].map((issuer) => [{ domain, oidc: { ...oidc, issuer } }, /^oidc.issuer must be an https URL/]),
])('%j is refused', (settings, cause) => {
  expect(() => parseSettings(settings)).toThrow(cause);
  expect(() => parseSettings(settings)).not.toThrow(/hush/);
});

test.each(['http://localhost:8080/realms/a', 'http://127.0.0.1:8080', 'http://[::1]'])(
  '%s needs no https',
  (url) => {
    expect(
      parseSettings({ domain: url, oidc: { ...oidc, issuer: url }, password_sign_in: false }).oidc.issuer,
    ).toBe(url);
  },
);

test.each([
  ['parapet.example:8443', 'https://parapet.example:8443/'],
  ['https://Firm.example/parapet', 'https://firm.example/parapet/'],
  ['http://localhost:9000//', 'http://localhost:9000/'],
])('with the domain %s, people come back to %s', (given, url) => {
  expect(redirectUrlOf(given)).toBe(url);
});

test.each([
  [{ preferred_username: 'ana@firm.example', name: 'Ana' }, 'ana'],
  [{ email: 'a.b+c@firm.example' }, 'a.b.c'],
  [{ name: ' Zoë \u202eO\0Neil ' }, 'Zoë.ONeil'],
  [{ name: '(operator)' }, 'operator'],
  [{ name: 'x'.repeat(5000) }, 'x'.repeat(80)],
  [{ name: ['a'], email: '@', preferred_username: 7 }, 'user'],
])('the claims %j suggest a username', (claims, name) => {
  expect(personIn('issuer', { sub: '1', ...claims }).suggestedName).toBe(name);
});

test.each(['', 'a\0', 'x'.repeat(256), 7])('the subject %j is refused', (sub) => {
  expect(() => personIn('issuer', { sub })).toThrow(/subject/);
});
