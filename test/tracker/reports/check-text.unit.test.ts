import { describe, expect, test } from 'vitest';
import { clientKey, NameFinder } from '../../../lib/tracker/reports/text/client-names.ts';
import { HostFinder } from '../../../lib/tracker/reports/text/host-names.ts';
import { findLeftovers } from '../../../lib/tracker/reports/text/leftovers.ts';
import { Reading } from '../../../lib/tracker/reports/text/reading.ts';
import { findSecrets } from '../../../lib/tracker/reports/text/secrets.ts';

/** What `find` finds in Markdown, as text. */
function found(markdown, find) {
  const reading = new Reading(markdown, 'markdown');
  return find(reading).map(({ start, end }) => reading.text.slice(start, end));
}

describe('leftovers', () => {
  test.each([
    ['TODO: add the request', 'TODO'],
    ['The impact is **TBD**.', 'TBD'],
    ['Fixed (todo)', 'todo'],
    ['TO\u200bDO', 'TODO'],
    ['| Host |\n| - |\n| FIXME |', 'FIXME'],
    ['\\[client\\] should patch', '[client]'],
    ['Tell[client]', '[client]'],
    ['[Client Name] should patch', '[Client Name]'],
    ['Dear <client>', '<client>'],
    ['`curl https://[host]/admin`', '[host]'],
    ['```\nnmap TODO\n```', 'TODO'],
    ['[insert screenshot here]', '[insert screenshot here]'],
    ['For {{client}}', '{{client}}'],
    ['Lorem ipsum dolor', 'Lorem ipsum'],
    ['About XXX records', 'XXX'],
    ['![TODO](attachment:1)', 'TODO'],
  ])('%j has %j', (text, word) => {
    expect(found(text, (reading) => findLeftovers(reading, false))).toEqual([word]);
  });

  test.each([
    'Todo el tráfico, y sobre todo la todo app',
    'GET /api/TODO/1 and TODO.txt',
    '```js\n// TODO: remove the debug route\n```',
    'Send `user[email]` or user[address], `{{config}}` and {{7*7}}',
    'The [client](https://example.org/client) library, and a card 4111-XXX-1111',
  ])('%j has none', (text) => {
    expect(found(text, (reading) => findLeftovers(reading, false))).toEqual([]);
  });

  test("code in evidence is the target's own", () => {
    expect(found('TBD\n\n```\nTODO [host]\n```', (reading) => findLeftovers(reading, true))).toEqual(['TBD']);
  });
});

describe('secrets', () => {
  const secrets = (text) =>
    found(text, (reading) => findSecrets(reading.text, true, (at) => reading.isCode(at)));

  test.each([
    ['VPN password: Winter2024!', 'Winter2024!'],
    ['The VPN password is **Winter2024!**', 'Winter2024!'],
    ['Use the password Hunter22 to sign in.', 'Hunter22'],
    ['The password for the test account is `s3cr3t-pass`.', 's3cr3t-pass'],
    ['Credentials: tester / Tr0ub4dor', 'Tr0ub4dor'],
    ['| User | Password |\n| - | - |\n| bob | Spring24# |\n| eve | none |', 'Spring24#'],
    ['VPN login: tester2 / Tr0ub4dor', 'Tr0ub4dor'],
    ['We logged in with admin:Tr0ub4dor! and left.', 'Tr0ub4dor!'],
    ['We signed in to the portal as admin / Tr0ub4dor.', 'Tr0ub4dor'],
    ['Test account: bob@example.org/Tr0ub4dor', 'Tr0ub4dor'],
    ['The SNMP community string is n3tw0rk.', 'n3tw0rk'],
    ['The Wi-Fi PSK was Guest4you!', 'Guest4you!'],
    ['The password for jsmith is Tr0ub4dor.', 'Tr0ub4dor'],
    ['The key for the test tenant is k3y-v4lue.', 'k3y-v4lue'],
    ['Login tester / Tr0ub4dor', 'Tr0ub4dor'],
    ['We found AKIAIOSFODNN7EXAMPLE there', 'AKIAIOSFODNN7EXAMPLE'],
    ['Connect to postgres://app:pa55word@db/x', 'pa55word'],
    ['[the link](https://example.org/reset?token=abc123def456)', 'abc123def456'],
    ['It was q8Zr2LmX0vB7nKd4TfW9sYh3PjC6aGe1 then', 'q8Zr2LmX0vB7nKd4TfW9sYh3PjC6aGe1'],
  ])('%j has %j', (text, value) => {
    expect(secrets(text).join(' ')).toContain(value);
  });

  test.each([
    'The password is stored with SHA256, and the key is 2048-bit RSA.',
    'The token is base64-encoded, and the password is PBKDF2-hashed.',
    'Passwords are at least 12 characters. The password reset form is at /reset2.',
    'The login is https://portal.example.com/v2 and the key is AES-256.',
    '`curl -H "Authorization: Bearer $TOKEN"` or `password=<password>` or `api_key=YOUR_API_KEY`',
    'It reads the username and password \\*unencrypted\\* from the socket.',
    'GET / (JSESSIONID)\n\nEvidence:\n\n```\nSet-Cookie: JSESSIONID\n```',
    'Test accounts: tester1 / tester2. Log in with SSO/OAuth2, or sign in using https://a.example/v2.',
    'The key systems are web01prod and db02prod. Login page: app-v2',
    'Cookie: session=••••••••; lang=en',
    'Disable TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA and Win32OperatingSystemConfigurationManager.',
    'The file has the SHA-256 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08.',
    'See https://docs.example.org/d/q8Zr2LmX0vB7nKd4TfW9sYh3PjC6aGe1/edit',
  ])('%j has none', (text) => {
    expect(secrets(text)).toEqual([]);
  });
});

test('hosts are found in any spelling, and given in one', () => {
  const text = `At WWW.Example.COM. Or example[.]net, x%2F%2Fa.example.org, bob@bücher.de, 192.0.2.7:80, 192.0.2.1-9,
    https://[2001:DB8::1]/a, 访问b.example.com的, but not 1.2.3.4.5, 999.1.1.1, 12:30:45, 3.14 or Face::add`;
  const hosts = new HostFinder().find(text);
  expect(hosts.map(({ host }) => host.value)).toEqual([
    ...['www.example.com', 'example.net', 'a.example.org', 'xn--bcher-kva.de', '192.0.2.7', '192.0.2.1'],
    ...['2001:db8::1', 'b.example.com'],
  ]);
  expect(hosts.at(-2).url).toBe('https://[2001:DB8::1]/a');
});

describe('names of clients', () => {
  const clients = ['Globex Bank Ltd', 'Müller GmbH', 'BP', 'Target Corp', 'Acme', '山田商事', 'Initech'];
  const finder = new NameFinder(
    clients.map((name) => [name, name]),
    ['Acme Initech Holdings'],
  );
  const owners = (text) => finder.find(new Reading(text, 'markdown').text).map(({ owner }) => owner);

  test.each([
    ["**Globex** Bank's portal", 'Globex Bank Ltd'],
    ['at globex-bank.com', 'Globex Bank Ltd'],
    ['GLOBEXBANK\\admin', 'Globex Bank Ltd'],
    ['q=Globex%20Bank', 'Globex Bank Ltd'],
    ['Muller should patch', 'Müller GmbH'],
    ['BP should patch', 'BP'],
    ['Globex should patch', 'Globex Bank Ltd'],
    ['Target Corp. should patch', 'Target Corp'],
    ['これは山田商事の報告', '山田商事'],
  ])('%j names %j', (text, client) => {
    expect(owners(text)).toEqual([client]);
  });

  test("common words, parts of words and parts of the own client's name are no client", () => {
    expect(owners('Target: a bank. Use -bp on Globexian hosts of Acme and Initech.')).toEqual([]);
  });

  test('a name without its trade needs a capital, and must not be a common beginning', () => {
    const names = ['Summit Health Services Inc', 'First Bank', 'Data Systems'];
    const short = new NameFinder(
      names.map((name) => [name, name]),
      [],
    );
    const text = 'First, Data is lost at the summit. Summit and First Bank should patch.';
    expect(short.find(text).map(({ start, end }) => text.slice(start, end))).toEqual([
      'Summit',
      'First Bank',
    ]);
  });

  test('a client is the same with or without its legal form', () => {
    expect(clientKey(' ACME, Inc. ')).toBe(clientKey('Acme'));
    expect(clientKey('Acme Bank')).not.toBe(clientKey('Acme'));
  });
});

test('a picture that is no attachment is noticed, unless code shows it', () => {
  const reading = new Reading(
    '![a](shot.png) ![b](attachment:7) `![c](javascript:x)` ![](https://x.test/d.png)',
    'markdown',
  );
  expect(reading.attachments).toEqual([7]);
  expect(reading.otherPictures).toEqual(['![a](shot.png', '![](https://x.test/d.png']);
});
