import { expect, test } from 'vitest';
import { nativeFetcher } from '../../cli/terminal/fetcher.ts';
import { portableFetcher } from '../../lib/platform/fetcher.ts';
import { whyRefused } from '../../lib/upstream/guard.ts';
import { json, pem, read, serve } from './mock.ts';

const bundle = (_, response) => json(response, { type: 'bundle', objects: [{ id: 'x--1' }] });
const redirect = (response, Location: string) => response.writeHead(302, { Location }).end();
const member = {
  token: 'the-token',
  ca_certificate: pem('ca.crt'),
  client_certificate: pem('client.crt'),
  client_key: pem('client.key'),
};

// The refused addresses meet only the pure function and a stand-in fetcher.
test.each([
  '169.254.169.254',
  'fe80::1%eth0',
  'fd00:ec2::254',
  '::ffff:169.254.1.1',
  'http://2852039166/',
  'http://0xa9.0xfe.0xa9.0xfe/',
  'http://0251.0376.43518./',
  'http://%31%36%39.254.1.1/',
  'http://①⑥⑨。254。1。1/',
  'http://[::ffff:a9fe:a9fe]/',
  'http://[::a9fe:a9fe]/',
  'http://[64:ff9b::a9fe:a9fe]/',
  'http://[2002:a9fe:a9fe::]/',
  'https://a.example@100.100.100.200/',
  'http://Metadata.Google.Internal./',
  'file:///etc/passwd',
])('%s is refused', (target) => expect(whyRefused(target)).toEqual(expect.any(String)));

test.each([
  '127.0.0.1',
  '::1',
  'http://[fd12::1]/',
  'http://10.0.0.1:8080/a%20b',
  'https://metadata.example/',
])('%s is allowed', (target) => expect(whyRefused(target)).toBeUndefined());

test('a refused address never reaches the fetcher, not even by a redirect', async () => {
  const asked = [];
  const get = async ({ url }) => {
    asked.push(url.host);
    return new Response(null, { status: 302, headers: { Location: 'http://169.254.1.1/' } });
  };
  for (const url of ['http://169.254.1.1/', 'http://a.example/'])
    expect((await read(url, {}, { fetcher: { get } })).error.message).toContain('link-local');
  expect(asked).toEqual(['a.example']);
});

test('the fetcher asks about the addresses of a name before it connects', async () => {
  const { origin, requests } = await serve(bundle);
  const url = origin.replace('127.0.0.1', 'localhost');
  const get = (request) => nativeFetcher.get({ ...request, whyRefused: (address) => `not ${address}` });
  expect((await read(url, {}, { fetcher: { get } })).error.message).toMatch(/not (127.0.0.1|::1)$/);
  expect(requests).toEqual([]);
  expect((await read(url)).ids).toEqual(['x--1']);
});

test('credentials and the certificate stay with their origin, and do not come back from another', async () => {
  const own = await serve((url, response) => {
    if (url.pathname === '/back') bundle(url, response);
    else redirect(response, url.pathname === '/' ? '/moved' : other.origin);
  }, 'asks');
  const other = await serve(
    (_, response) => redirect(response, plain.origin.replace('//', '//a:b@')),
    'asks',
  );
  const plain = await serve((_, response) => redirect(response, `${own.origin}/back`));
  expect((await read({ ...member, url: own.origin })).ids).toEqual(['x--1']);
  const shown = ({ requests }) => requests.map(({ headers, client }) => [headers.authorization, client]);
  const [all, none] = [
    ['Bearer the-token', 'client'],
    [undefined, undefined],
  ];
  expect([own, other, plain].map(shown)).toEqual([[all, all, none], [none], [none]]);
});

test('failures of TLS are put in plain words', async () => {
  const { origin: url } = await serve(bundle, 'insists');
  const failure = async (changes, options = {}) =>
    (await read({ ...member, url, ...changes }, {}, options)).error?.message;
  expect(await failure({})).toBeUndefined();
  const both = { client_certificate: member.client_key + member.client_certificate, client_key: undefined };
  expect(await failure(both)).toBeUndefined();
  expect(await failure({ ca_certificate: undefined })).toContain('not trusted; give its CA certificate');
  expect(await failure({ url: url.replace('127.0.0.1', 'localhost') })).toContain('for another name');
  expect(await failure({ client_certificate: undefined })).toMatch(
    /requires a client certificate|closed early/,
  );
  expect(await failure({ client_key: pem('server.key') })).toContain("key is not the client certificate's");
  expect(await failure({ client_key: 'nonsense' })).toContain('not unencrypted PEM');
  expect(await failure({}, { fetcher: portableFetcher })).toContain('cannot use a client certificate');
});

test('an error holds no credential, even if the server repeats it', async () => {
  const { url, requests } = await serve((url, response, { headers }) =>
    json(
      response,
      { description: `pässword ${headers.authorization}\0 ${url.searchParams.get('key')}` },
      401,
    ),
  );
  const { error } = await read({ url: `${url}?key=query-secret`, username: 'zoë', password: 'pässword' });
  expect(error.message).toMatch(/refused the credentials \(HTTP 401\): … Basic … …$/);
  expect(requests[0].headers.authorization).toBe(`Basic ${Buffer.from('zoë:pässword').toString('base64')}`);
});
