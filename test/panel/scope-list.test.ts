import { expect, test } from 'vitest';
import { readPorts, writePorts } from '../../lib/panel/app/views/scope/ports.ts';
import { decodeList, readList } from '../../lib/panel/app/views/scope/reader/list.ts';

/** `+` is ticked in scope, `-` is ticked out of scope, and `?` is left to the user. */
const read = (text) =>
  readList(text)
    .filter(({ isText }) => !isText)
    .map(({ side, value = '', doubt }) => (doubt ? '?' : side === 'in_scope' ? '+' : '-') + value)
    .join(' ');

test.each([
  [
    '1. 192.0.2.0/24\r\n2) WWW.Example.com.\r\n•\t*.example.org',
    '+192.0.2.0/24 +www.example.com +*.example.org',
  ],
  ['192.0.2.10\u00a0–\u00a0192.0.2.20; 192.0.2.30 - 40', '+192.0.2.10-192.0.2.20 +192.0.2.30-192.0.2.40'],
  ['192.0.2.0 255.255.255.128\n198.51.100.0/255.255.255.0', '+192.0.2.0/25 +198.51.100.0/24'],
  ['example[.]com, hxxps://example[.]org/a', '+example.com +https://example.org/a'],
  [
    '2001:DB8::/32, 2001:db8::1 - 2001:db8::5, 192.0.2.*',
    '+2001:db8::/32 +2001:db8::1-2001:db8::5 +192.0.2.0/24',
  ],
  [
    '192.0.2.0/24 except 192.0.2.5 and 192.0.2.6\na.example',
    '+192.0.2.0/24 -192.0.2.5 -192.0.2.6 +a.example',
  ],
  ['a.example\n!b.example\nc.example (out of scope)', '+a.example -b.example -c.example'],
  ['In scope: a.example\nOut of scope: b.example\nc.example', '+a.example -b.example -c.example'],
  ['Do not test\nServers:\na.example\nIn scope\nb.example', '-a.example +b.example'],
  ['- a.example\n- b.example\nExclusions\nc.example', '+a.example +b.example -c.example'],
  ['Host,In scope\na.example,Yes\nb.example,No\nc.example,Ask', '+a.example -b.example ?c.example'],
  ['In scope\tOut of scope\na.example\tb.example\n\tc.example', '+a.example -b.example -c.example'],
  [
    'Host,Scope\na.example,In\nb.example,Out\nc.example,In scope\nd.example,Out of scope',
    '+a.example -b.example +c.example -d.example',
  ],
  ['Asset,Type,Status\na.example,Web,In scope\nb.example,Web,Excluded', '+a.example -b.example'],
  [
    '2. Scope\n2.1 External perimeter\na.example\n3. Exclusions\n3.1 Mail\nb.example',
    '+a.example -b.example',
  ],
  ['These are the systems for the test:\na.example\nYou can test b.example.', '+a.example +b.example'],
  ['192.0.2.0/24 (excluding 192.0.2.1), 198.51.100.0/24', '+192.0.2.0/24 -192.0.2.1 +198.51.100.0/24'],
  ['Start,End\n192.0.2.1,192.0.2.9', '+192.0.2.1-192.0.2.9'],
  ['a.example\n-b.example', '+a.example ?b.example'],
  ['sam@example.com\nscope.xlsx\n192.0.2.300\n192.0.2.77/24', '? ? ? ?192.0.2.0/24'],
  ['192.0.2.0/24 except the printers\n198.51.100.0/24 excluding .5', '?192.0.2.0/24 ?198.51.100.0/24'],
])('reads %j', (text, expected) => expect(read(text)).toBe(expected));

test.each([
  'Not in scope:\nX',
  'OUT-OF-SCOPE\n\n* X',
  'Nicht testen:\nX',
  'Please leave these alone\nX',
  'X\nThe above are out of scope.',
  'X - don’t scan',
  'X\tNo',
  'X?',
  'Host,Status\nX,Blocked',
  'These addresses are run by our ISP:\nX',
  'Hosts for a future test:\nX',
  'We would rather you steered clear of X.',
  'Please refrain from scanning X.',
  'X is beyond the scope.',
  'X belongs to another company.',
  'X (unapproved)',
  'X - withdrawn',
  'All of 203.0.113.0/24 aside from X',
  'Use 203.0.113.1 instead of X',
  'X\n(out of scope)',
  'Not for testing:\nX',
  'Too risky to test:\nX',
  'X is too old to scan',
  '# X',
  'X\nExcluded:X',
  'X, b.example are excluded',
  '192.0.2.0/24 except:\nX',
  '192.0.2.0/24 except 192.0.2.1,\nX',
  'Do not test b.example\nX',
  'Out of scope (ask sam@example.com):\nX',
  'Out of scope (see wiki.example.com):\nX',
  'Subject: Exclusions\nX',
  'Everything is in scope except:\nX',
  'Host,Excluded\nX,yes',
  'Exclusions\tReason\nX\tOld',
  'Out of scope\nHost\tNotes\nX\tOld',
  'Leave alone (ask sam@example.com):\nX',
])('never ticks X as in scope in %j', (text) => {
  const readings = read(text.replaceAll('X', 'x.example')).split(' ');
  expect(readings).not.toContain('+x.example');
  expect(readings.join()).toContain('x.example');
});

test('keeps the words beside a value as its label', () => {
  expect(readList('Head office\t192.0.2.0/24\na.example # Shop')).toMatchObject([
    { kind: 'range', label: 'Head office' },
    { kind: 'domain', label: 'Shop', line: 2 },
  ]);
});

test('decodes a file however it was saved, and refuses what is not a list', () => {
  const text = 'Büro,192.0.2.1';
  for (const bytes of [
    Buffer.from(`\ufeff${text}`),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    Buffer.from(text, 'latin1'),
  ])
    expect(decodeList(bytes, 'a.csv')).toBe(text);
  expect(() => decodeList(Buffer.from('PK\x03\x04\0\0'), 'a.xlsx')).toThrow('a.xlsx is not a text');
  expect(() => readList('a'.repeat(5000))).toThrow('Line 1 is longer');
});

test('reads and writes excluded ports', () => {
  expect(writePorts(readPorts('9100 – 9102; 515 515'))).toBe('515, 9100-9102');
  expect(() => readPorts('80, 70000')).toThrow('70000');
});
