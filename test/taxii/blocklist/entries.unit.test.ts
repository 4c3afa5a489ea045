import { expect, test } from 'vitest';
import { csvField } from '../../../lib/formats/csv/fields.ts';
import { entryOf } from '../../../lib/taxii/blocklist/entries.ts';
import { SeenTexts } from '../../../lib/taxii/blocklist/seen-texts.ts';

const words = (text: string) => text.trim().split(/\s+/);

test.each(
  words(`
    8.8.8.8 45.129.0.0/16 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0/16
    198.17.255.255 198.20.0.0 223.255.255.255 192.0.2.0/24 192.0.2.0/23 198.51.100.7 203.0.113.0/24
    2001:db8::/32 2001:db8::1 2606:4700::/32 2001:200::1 2a00:1450:4001::/48`),
)('the address %s is listed', (text) => expect(entryOf('ip', text)).toBe(text));

test.each(
  words(`
    0.0.0.0 0.0.0.0/0 128.0.0.0/1 8.0.0.0/8 44.0.0.0/15 10.1.2.3 10.1.0.0/16 100.64.0.0 100.127.255.255 127.0.0.1
    169.254.1.1 172.16.0.0 172.31.255.255 192.168.1.0/24 192.0.0.0/22 192.88.0.0/16 198.19.255.255 224.0.0.1
    239.255.255.250 240.0.0.1 255.255.255.255 :: ::/0 ::1 fe80::1 fd00::/64 ff02::1 64:ff9b::808:808 2000::/3
    2606:4700::/31 2001::1 2001:1ff::/32 2002:a00:1::1 2620:4f::/32 4000::1`),
)('the address %s is left out, also as the host of a URL', (text) => {
  expect(entryOf('ip', text)).toBeUndefined();
  if (text.includes('/')) return;
  expect(entryOf('url', `http://${text.includes(':') ? `[${text}]` : text}:8080/x`)).toBeUndefined();
});

test.each(
  words('example.com a.example evil.test a.co.uk a.github.io _x.a-b.example.org xn--80ak6aa92e.xn--p1ai'),
)('the name %s is listed', (text) => expect(entryOf('domain', text)).toBe(text));

test.each(
  words(`
    com co.uk github.io duckdns.org xn--p1ai any.ck localhost intranet localhost.localdomain dc.corp.local
    db.internal 10.in-addr.arpa *.example.com ^example.com a.example#b 0x7f.0x1`),
)('the name %s is left out, also as the host of a URL', (text) => {
  expect(entryOf('domain', text)).toBeUndefined();
  expect(entryOf('url', `https://${text}/`)).toBeUndefined();
});

test.each([
  ['https://a.example/', 'a.example/'],
  [
    'http://a.example:8080/Gate.php?id=1&to=http://b.example/%20',
    'a.example:8080/Gate.php?id=1&to=http://b.example/%20',
  ],
  ['a.example/x', 'a.example/x'],
  ['http://203.0.113.9/x', '203.0.113.9/x'],
  ['https://[2001:db8::1]:8443/x', '[2001:db8::1]:8443/x'],
  [`https://a.example/${'x'.repeat(245)}`, `a.example/${'x'.repeat(245)}`],
  [`https://a.example/${'x'.repeat(246)}`, undefined],
  ['https://a.example/*', undefined],
  ['https://a.example/^/x', undefined],
  ['https://a.example/#/share/1', undefined],
  ['https://a.example/?q=a|b', undefined],
  ['ftp://a.example/', undefined],
  ['https://s3.amazonaws.com/bucket/a.exe', 's3.amazonaws.com/bucket/a.exe'],
  ['https://s3.amazonaws.com/?a', undefined],
  ['https://s3.amazonaws.com//', undefined],
  ['https://co.uk/x', undefined],
  ['https://db.internal/x', undefined],
])('the URL %s gives %s', (text, entry) => expect(entryOf('url', text)).toBe(entry));

test.each([
  ['Acme CERT', 'Acme CERT'],
  ['Acme, "Inc."', '"Acme, ""Inc."""'],
  ['=1+1', `"'=1+1"`],
  ['-a.example', `"'-a.example"`],
  ['a;@b\r\n+c', `"a;'@b\n'+c"`],
])('%j is the CSV field %j', (text, field) => expect(csvField(text)).toBe(field));

test('each of many like texts is new once', () => {
  const seen = new SeenTexts();
  const texts = Array.from({ length: 200_000 }, (_, at) => `11.${at >> 16}.${(at >> 8) & 255}.${at & 255}`);
  expect(texts.filter((text) => !seen.add(text))).toEqual([]);
  expect(texts.filter((text) => seen.add(text))).toEqual([]);
});
