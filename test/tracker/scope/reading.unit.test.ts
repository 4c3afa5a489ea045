import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readScopeList } from '../../../lib/tracker/scope/reading/list.ts';
import { readOneSide, refuseSentence } from '../../../lib/tracker/scope/reading/one-side.ts';
import { readRanges } from '../../../lib/tracker/scope/reading/ranges.ts';
import { readScopeValue } from '../../../lib/tracker/scope/reading/value.ts';
import { AddressSet } from '../../../lib/tracker/values/address-set.ts';
import { addressNumber, parseRange } from '../../../lib/tracker/values/addresses.ts';
import { parseAssetValue } from '../../../lib/tracker/values/asset-value.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
const found = (text) => readScopeList(text).entries.flatMap(({ values, problem }) => problem ?? values);
const oneSide = (text, choice = {}) => readOneSide(text, { columnOption: '--column', ...choice });
const taken = (text, choice = {}) => oneSide(text, choice).values.map((value) => value.text);

describe('one value', () => {
  test.each([
    ['192.0.2-2.10-20', ['192.0.2.10-192.0.2.20']],
    ['192.0.2-3.1-254', ['192.0.2.1-192.0.2.254', '192.0.3.1-192.0.3.254']],
    ['192.0.2.*', ['192.0.2.0/24']],
    ['192.0.2.-', ['192.0.2.0/24']],
    ['192.0.2.-7', ['192.0.2.0/29']],
    ['192.0.2.248-', ['192.0.2.248/29']],
    ['192.0.2.1,3,4', ['192.0.2.1/32', '192.0.2.3-192.0.2.4']],
    ['192.0.3-4,7.1', ['192.0.3.1/32', '192.0.4.1/32', '192.0.7.1/32']],
    ['10.*.*.*', ['10.0.0.0/8']],
    ['10.0-1.0-255.0-255', ['10.0.0.0/15']],
    ['192.0.2,4.9/24', ['192.0.2.0/24', '192.0.4.0/24']],
    ['192.0.2.0/255.255.255.0', ['192.0.2.0/24']],
    ['192.0.2.128 255.255.255.192', ['192.0.2.128/26']],
    ['192.0.2.0 netmask 255.255.254.0', ['192.0.2.0/23']],
    ['192.0.2.10 – 192.0.2.20', ['192.0.2.10-192.0.2.20']],
  ])('%s', (typed, cidrs) => {
    expect(readScopeValue(typed)).toMatchObject({ cidrs });
  });

  test('octet ranges hold just the addresses whose every octet is listed', () => {
    const span = fc.tuple(fc.nat(255), fc.nat(6)).map(([low, more]) => [low, Math.min(255, low + more)]);
    const octet = fc.array(span, { minLength: 1, maxLength: 2 });
    const property = fc.property(fc.tuple(octet, octet, octet, octet), (octets) => {
      const typed = octets.map((spans) => spans.map((ends) => ends.join('-')).join()).join('.');
      const numbers = octets.map((spans) => [
        ...new Set(
          spans.flatMap(([low, high]) => Array.from({ length: high - low + 1 }, (_, at) => low + at)),
        ),
      ]);
      fc.pre(numbers[0].length * numbers[1].length * numbers[2].length < 2000);
      const all = numbers.reduce((starts, next) =>
        starts.flatMap((start) => next.map((each) => `${start}.${each}`)),
      );
      const read = new AddressSet(readRanges(typed).cidrs.map(parseRange));
      expect(read.size).toBe(BigInt(all.length));
      expect(all.filter((address) => !read.has(addressNumber(address)))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test.each([
    ['192.0.2.77/24', 'means all of 192.0.2.0/24, not only 192.0.2.77'],
    ['192.0.2.77/255.255.255.0', 'has host bits set'],
    ['2001:db8::1/64', 'means all of 2001:db8::/64'],
    ['192.0.2.1,22', 'means 2 addresses'],
  ])('%s is pointed out', (typed, warning) => {
    expect(readRanges(typed).warning).toContain(warning);
  });

  test.each([
    ['192.0.2.5:8443', 'names one port'],
    ['[2001:db8::1]:443', 'https://[2001:db8::1]:443/'],
    ['www.example.com:22/tcp', 'write www.example.com for the whole host'],
    ['www.example.com/admin', 'has a path but no scheme'],
    ['www.example.com/24', 'a name with a prefix length'],
    ['255.255.255.0', 'is a netmask'],
    ['192.0.2.0/255.0.255.0', 'is not a netmask'],
    ['192.0.2.0/0.0.0.255', 'is not a netmask'],
    ['192.0.2-1.1', 'ends before it starts'],
    ['192.0.2-300.1', 'from 0 to 255'],
    ['192.0.02-3.1', 'leading zero'],
    ['10.*.*.1', 'more than 4096 ranges'],
  ])('%s is refused', (typed, cause) => {
    expect(() => readScopeValue(typed)).toThrow(cause);
  });

  test.each([
    ...['192.0.2-2.10-20', '192.0.2.x', '10.x.x.x', '192.0.2.xxx', '192.0.2.1O', '192.0.2.lO', '192.0.2.1a'],
    ...[
      '192.0.2.1-2-3',
      '192.0.2.1-192.0.2.2x',
      '192.0.2-3',
      '10-20',
      '192-0-2-1',
      '*.0.2.1-5',
      '192.0.2.all',
    ],
  ])('%s is never a name', (typed) => {
    expect(() => parseAssetValue(typed, 'domain')).toThrow(/looks like an address|is not a host name/);
  });

  test.each([
    '192.0.2.1.nip.io',
    '1.2.0.192.in-addr.arpa',
    '3m.example',
    'dc01',
    'ip-10-0-0-1.ec2.internal',
    '1.a.xn--p1ai',
  ])('%s is a name', (typed) => {
    expect(readScopeValue(typed)).toMatchObject({ kind: 'domain', value: typed });
  });
});

describe('any text', () => {
  test('gives every value and the words around them, and no side', () => {
    const { entries, skipped } = readScopeList(
      'Please find the scope and exclusions below.\n127.41.0.0/29\n127.41.0.3 and 127.41.0.4 are out of scope.',
    );
    expect(entries.map(({ line, values, inProse }) => [line, ...values, inProse])).toEqual([
      [2, '127.41.0.0/29', false],
      [3, '127.41.0.3', true],
      [3, '127.41.0.4', true],
    ]);
    expect(skipped.map(({ text }) => text)).toEqual([
      'Please find the scope and exclusions below.',
      'and are out of scope.',
    ]);
  });

  test.each([
    [
      'Test 192.0.2.10 to 192.0.2.20, 192.0.2.30 - 40 and 192.0.2.0 / 30.',
      ['192.0.2.10-192.0.2.20', '192.0.2.30-192.0.2.40', '192.0.2.0/30'],
    ],
    ['Office: 192.0.2.0 (mask 255.255.255.0)', ['192.0.2.0/24']],
    ['hxxps://shop[.]example[.]com/cart, 192.0.2[.]1', ['https://shop.example.com/cart', '192.0.2.1']],
    [
      'See <https://a.example.com/x>, (b.example.com) and "*.c.example.com".',
      ['https://a.example.com/x', 'b.example.com', '*.c.example.com'],
    ],
    [
      'Skip https://app.example.com/admin/* and 192.0.2-3.1,5 please',
      ['https://app.example.com/admin/*', '192.0.2.1/32', '192.0.2.5/32', '192.0.3.1/32', '192.0.3.5/32'],
    ],
    ['Ask ann@example.com about scope.xlsx, e.g. at 10:30', []],
    ['"He said 192.0.2.1\nand 192.0.2.2', ['192.0.2.1', '192.0.2.2']],
    ['Excluded:192.0.2.1;2001:db8::/32', ['192.0.2.1', '2001:db8::/32']],
    ['| Host | Note |\n|---|---|\n| `192.0.2.1` | **mail** |', ['192.0.2.1']],
    ['192.0.2.1,192.0.2.2,192.0.2.3', ['192.0.2.1', '192.0.2.2', '192.0.2.3']],
    ['192.0.2.1,192.0.2.2 and more\nx\ty\nz\tw', ['192.0.2.1', '192.0.2.2']],
    ['From 192.0.2.1O on', ['"192.0.2.1O" looks like an address or a range, but is not one']],
    ['192.0.2', ['"192.0.2" is not an IP address']],
  ])('%s', (text, values) => {
    expect(found(text)).toEqual(values);
  });

  test('a table gives its columns, their headings and labels', () => {
    const list = readScopeList(
      'Scope of 2026\n\nIn scope;Out of scope;Note\n192.0.2.0/24;;"DMZ; old"\n;192.0.2.1;\n',
    );
    expect(list.columns).toEqual([
      { table: 4, number: 1, heading: 'In scope' },
      { table: 4, number: 2, heading: 'Out of scope' },
    ]);
    expect(list.entries).toMatchObject([
      { line: 4, column: 1, label: 'DMZ; old' },
      { line: 5, column: 2 },
    ]);
  });

  const placed = (text) =>
    readScopeList(text).entries.map(({ table, column, text: value }) => `${table}:${column} ${value}`);

  test('an empty cell between spaces moves no value into another column', () => {
    const text =
      'In scope          Out of scope\n192.0.2.0/29      192.0.2.3\n                  192.0.2.4\n       192.0.2.5';
    expect(placed(text)).toEqual([
      '2:1 192.0.2.0/29',
      '2:2 192.0.2.3',
      '2:2 192.0.2.4',
      '2:undefined 192.0.2.5',
    ]);
    expect(() => taken(text, { column: '1' })).toThrow('line 4: it is not clear in which column');
    expect(placed('Site    In      Out\nPlant           a.example')).toEqual(['2:3 a.example']);
  });

  test('a line of words starts another table', () => {
    expect(
      placed('In\tOut\n192.0.2.0/24\t192.0.2.5\nOut\tIn\na.example\nNot this: b.example\nc.example'),
    ).toEqual([...['2:1 192.0.2.0/24', '2:2 192.0.2.5', '4:1 a.example', '5:1 b.example', '6:1 c.example']]);
  });

  test('two rising addresses are pointed out, and are a range only when a person says so', () => {
    const text = 'Name,Start IP,End IP\nPlant,192.0.2.20,192.0.2.30';
    expect(readScopeList(text).entries[0].warning).toBe(
      'If this line means a range, it is 192.0.2.20-192.0.2.30',
    );
    expect(() => taken(text)).toThrow('ends of ranges with --column 2-3');
    expect(taken(text, { column: '2-3' })).toEqual(['192.0.2.20-192.0.2.30']);
  });

  test.each([
    ['Server #1 192.0.2.10', ['192.0.2.10']],
    ['# 192.0.2.10', ['192.0.2.10']],
    ['Skip 192.0.2.20, 21 and 22 please', ['192.0.2.20-192.0.2.22']],
    ['192.0.2.20 -> 192.0.2.29', ['192.0.2.20-192.0.2.29']],
    ['192.0.2.20, 21, 22', [expect.stringContaining('can be a list of addresses')]],
    ['192.0.2.20 & .21', [expect.stringContaining('can be a list of addresses')]],
    ['192.0.2.0 0.0.0.255', [expect.stringContaining('is not a netmask')]],
  ])('no address of %s is lost', (text, values) => {
    expect(found(text)).toEqual(values);
  });

  test.each([
    ['a'.repeat(4001), 'Line 1 is longer'],
    ['\n'.repeat(50_001), 'more than 50000 lines'],
    ['10.0-15.0-255.1\n'.repeat(3), 'more than 10000 values'],
    ['%PDF-1.7', 'not text or CSV'],
  ])('refuses what is beyond a limit %#', (text, cause) => {
    expect(() => readScopeList(text)).toThrow(cause);
  });
});

describe('a list for a program that cannot ask', () => {
  const TWO = ['www.example.com', '192.0.2.1'];

  test.each([
    ['www.example.com\r\n\r\n"192.0.2.1", # the gateway\r\n# 192.0.2.9\r\n'],
    ['Hosts\nwww.example.com\n192.0.2.1'],
    ['Acme scope\n\nIPv4 or name,Owner\nwww.example.com,"Smith, Ann"\n,\n192.0.2.1,22'],
    ['sep=;\nNote;Host\nShop, old;www.example.com\nRouter;192.0.2.1'],
    ['#\tHost\n1\twww.example.com\n2\t192.0.2.1'],
    ['www.example.com   Main site\n192.0.2.1         Router'],
    ['- www.example.com\n- 192.0.2.1'],
    ['1. www.example.com\n2. 192.0.2.1'],
    ['1,www.example.com\n2,192.0.2.1'],
    ['www.example.com,443\n192.0.2.1,8443'],
    ['Host,Note\nwww.example.com,"two\nlines"\n192.0.2.1,'],
  ])('%j', (text) => {
    expect(taken(text)).toEqual(TWO);
  });

  test('a further column is listed as skipped', () => {
    expect(oneSide(fixture('scope-two-columns.csv'))).toEqual({
      values: [
        { line: 1, text: 'www.example.com' },
        { line: 2, text: 'docs.example.com' },
      ],
      skipped: [
        { line: 1, text: 'Main site' },
        { line: 2, text: 'Docs' },
      ],
    });
  });

  test.each([
    [
      'https://a.example.com/?ids=1,2\nhttps://a.example.com/x;v=1',
      ['https://a.example.com/?ids=1,2', 'https://a.example.com/x;v=1'],
    ],
    ['https://pay.example.com/,Payments', ['https://pay.example.com/']],
    ['Network,Mask\n192.0.2.0,255.255.255.0', ['192.0.2.0/255.255.255.0']],
    ['192.0.2.1,3\n192.0.3,5.1', ['192.0.2.1,3', '192.0.3,5.1']],
    ['Net,Name,Mask\n192.0.2.0,DMZ,255.255.255.0', ['192.0.2.0/255.255.255.0']],
    ['Host,IP,Mask\nweb,192.0.2.5,255.255.255.0', ['192.0.2.5']],
    ['Scope of 30.12.2026\n**a.example**\n# Office\n*.b.example', ['a.example', '*.b.example']],
    ['192.0.2.1\t22\tssh', ['192.0.2.1']],
    ['7,192.0.2.1\n8,192.0.2.2', ['192.0.2.1', '192.0.2.2']],
    ['"192.0.2.1,3",Routers', ['192.0.2.1,3']],
  ])('%j', (text, values) => {
    expect(taken(text)).toEqual(values);
  });

  test('a column is picked by number or heading, and the others are listed', () => {
    const text = 'In scope,Out of scope\n192.0.2.0/24,192.0.2.1\nwww.example.com,\n';
    expect(taken(text, { column: '1' })).toEqual(['192.0.2.0/24', 'www.example.com']);
    const { values, skipped } = oneSide(text, { column: 'out of SCOPE' });
    expect(values).toEqual([{ line: 2, text: '192.0.2.1' }]);
    expect(skipped).toContainEqual({ line: 3, text: 'www.example.com' });
    expect(() => taken(text, { column: '3' })).toThrow('names no one column');
  });

  test("an app's name can be any text", () => {
    expect(taken('Acme Banking\ncom.example.app', { kind: 'mobile' })).toEqual([
      'Acme Banking',
      'com.example.app',
    ]);
  });

  test.each([
    [
      '192.0.2.0/24\n192.0.2.3 and 192.0.2.4 are out of scope.',
      'line 2: "192.0.2.3 and 192.0.2.4 are out of scope." is prose',
    ],
    ['Please find the scope and exclusions below.\n192.0.2.0/24', 'line 1: "Please find'],
    ['192.0.2.0/24 except 192.0.2.1', 'is prose'],
    ['192.0.2.0/24\n!192.0.2.1', 'is prose'],
    ['192.0.2.0/24\n-192.0.2.1', 'line 2'],
    ['192.0.2.0/24\n- 192.0.2.1', 'another sign'],
    ['192.0.2.0/24\nOut of scope:\n192.0.2.1', 'line 2: "Out of scope:" is no value'],
    ['192.0.2.0/24,x\n,Out of scope\n192.0.2.1,y', 'line 2'],
    ['192.0.2.0/24, except 192.0.2.1', 'more than one column'],
    ['192.0.2.1 www.example.com', 'pick one with --column'],
    ['In,Out\n192.0.2.0/24,192.0.2.1', '1 ("In"), 2 ("Out")'],
    ['dc01\n192.0.2.1', "if it is a host's name"],
    ['192.0.2.1\nintranet', "if it is a host's name"],
    ['192.0.2.1,22\n192.0.2.2,443', 'can be a list of addresses'],
    ['192.0.2.1,22\n192.0.2.2,80', 'can be a list of addresses'],
    ['192.0.2.1\nTicket #4411: leave out 192.0.2.9', 'is prose'],
    ['## In scope\n192.0.2.1\n## Out of scope\n192.0.2.2', 'line 3'],
    ['# In scope\n- 192.0.2.1\n# Out of scope\n- 192.0.2.2', 'line 3'],
    ['192.0.2.0/24 # except 192.0.2.5', 'is prose'],
    ['192.0.2.0/24  except  .5', 'more than one column'],
    ['*example.com', 'is not a host name'],
    ['192.0.2.1*', 'is not a range'],
    ['Network,Prefix\n192.0.2.0,24', 'may belong to it'],
    ['192.0.2.5;6;7', 'may belong to it'],
    ['192.0.2.1\t-\t20', 'may belong to it'],
    ['2001:db8:1\n192.0.2.1', 'line 1'],
    [fixture('scope-host-port.txt'), 'line 1: "192.0.2.5:8443" names one port'],
    ['# nothing\n', 'holds no values'],
  ])('%j is refused', (text, cause) => {
    expect(() => oneSide(text)).toThrow(cause);
  });

  test.each([
    ['in_scope', 'Host,Scope\n192.0.2.1,In scope\n192.0.2.2,Out of scope', 'line 3: "Out of scope"'],
    ['in_scope', 'Host;IP;Status\nweb;192.0.2.1;IN\nprinter;192.0.2.2;OUT', 'line 3: "OUT"'],
    ['in_scope', 'Out-of-scope hosts:\n192.0.2.1', 'line 1'],
    ['in_scope', 'Exclusions\nName,IP\nweb,192.0.2.1', 'line 1'],
    ['in_scope', "192.0.2.1\n192.0.2.2 # Don't test", 'line 2'],
    ['in_scope', '192.0.2.1\n# Not in scope\n192.0.2.2', 'line 2'],
    ['in_scope', '192.0.2.0/24\n# except 192.0.2.5', 'line 2'],
    ['in_scope', '*.example.com\n# pay.example.com must not be tested', 'line 2'],
    ['in_scope', 'Host,In scope?\n192.0.2.1,yes\n192.0.2.2,no', 'line 3: "In scope?: no"'],
    ['in_scope', 'Host,Scope,Owner\n192.0.2.1,x,Ann\n192.0.2.2,,Tom', 'line 3: "Scope: (blank)"'],
    ['in_scope', 'Host,Excluded\n192.0.2.1,\n192.0.2.2,TRUE', 'line 3'],
    ['out_of_scope', 'Host,Scope\n192.0.2.1,In scope\n192.0.2.2,Out of scope', 'line 2: "In scope"'],
    ['out_of_scope', 'Hosts in scope\n192.0.2.1', 'may mean in scope'],
    ['out_of_scope', 'Host,Excluded\n192.0.2.1,no\n192.0.2.2,yes', 'line 2'],
  ])('as %s, %j is refused for saying the opposite', (scope, text, cause) => {
    expect(() => oneSide(text, { scope })).toThrow(cause);
    expect(taken(text, { scope: 'undecided' }).length).toBeGreaterThan(0);
  });

  test.each([
    ['in_scope', 'Host,In scope?,Public\n192.0.2.1,yes,no'],
    ['in_scope', 'Host,Scope,Excluded\n192.0.2.1,External,no'],
    ['in_scope', '# 192.0.2.9 is excluded\n192.0.2.1 # checkout, test system\n# Exclusions follow by mail'],
    ['in_scope', 'Scope and exclusions\nIn scope,Out of scope\n192.0.2.1,192.0.2.2', '1'],
    ['out_of_scope', 'In scope,Out of scope\n192.0.2.0/24,192.0.2.1', '2'],
    ['out_of_scope', 'Not in scope\n192.0.2.1 # the gateway of a range that is in scope'],
    ['out_of_scope', 'Host,In scope\n192.0.2.1,no'],
  ])('as %s, %j is taken', (scope, text, column = undefined) => {
    expect(taken(text, { scope, column })).toEqual(['192.0.2.1']);
  });

  test('a sentence given word by word is refused, and short names are not', () => {
    expect(() => refuseSentence(['192.0.2.0/24', 'except', '192.0.2.1'])).toThrow('"except"');
    expect(() => refuseSentence('192.0.2.1 is out'.split(' '))).toThrow('"is"');
    expect(() => refuseSentence(['intranet', 'dc01', 'localhost', '192.0.2.1', 'wiki'])).not.toThrow();
  });
});
