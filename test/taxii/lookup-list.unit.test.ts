import { expect, test } from 'vitest';
import { readList } from '../../lib/taxii/lookup/list.ts';

const MD5 = 'd41d8cd98f00b204e9800998ecf8427e';
const [IP, NAME, URL] = ['198.51.100.7', 'evil.example', 'https://evil.example/a'];

test.each([
  ['lines', `${IP}\r\n\r\n ${NAME} \r${URL}\n${IP}`],
  ['commas', `${IP},${NAME},${URL},`],
  ['commas and spaces', `${IP}, ${NAME}, ${URL}`],
  ['semicolons', `${IP};${NAME};${URL};`],
  ['tabs', `${IP}\t${NAME}\t${URL}`],
  ['a JSON list', JSON.stringify([IP, NAME, URL])],
  ['a Python list', `['${IP}','${NAME}', '${URL}']`],
  ['bullets', `- ${IP}\n•${NAME}\n3. ${URL}`],
  ['curly quotes', `“${IP}”\n‘${NAME}’\n«${URL}»`],
  ['labels', `IP:${IP}\nhost=${NAME}\nurl=${URL}`],
  ['comments', `# from other.example\n${IP} # was 192.0.2.1\n// 192.0.2.2\n${NAME}\n${URL}`],
  ['invisible characters', `\ufeff${IP}\u00a0\n\u200b${NAME}\u200e\n${URL}`],
  ['a Markdown table', `|---|---|\n| \`${IP}\` | **${NAME}** |\n| [here](${URL}) | x |`],
  ['a sentence', `On 2024-01-02 (e.g. at 10:30) ${IP}, then ${NAME}, served it (see ${URL}).`],
  ['rows without a heading', `${IP},scanner,80\n${NAME},c2,90\n${URL},phishing,70`],
  ['decimal commas', `${IP};80,5;a\n${NAME};7,25;b\n${URL};3,5;c`],
  ['quoted cells', `"${IP}","a, b"\n"${NAME}","c"\n"${URL}","d"`],
])('reads %s', (_, text) => {
  expect(readList(text)).toEqual({ values: [IP, NAME, URL], skipped: [] });
});

test.each([
  '2001:db8::',
  '::1',
  '[2001:db8::1]:443',
  '2001:db8::/32',
  '198.51.100.0/24',
  '*.evil.example',
  'evil[.]example',
  'evil(dot)example',
  'hxxps[://]evil[.]example/a#b',
  'bücher.example',
  'eve[at]evil.example',
  'https://evil.example/a?ids=1,2;3',
  'https://evil.example/wiki/A_(b)',
  'https://evil.example/a.',
  MD5,
  '3:AXGBicFlgVNhBGcL6wCrFQEv:AXGHsNhxLsr2C',
])('keeps %s whole', (value) => {
  expect(readList(value).values).toEqual([value]);
  expect(readList(`${IP},${NAME}\n${URL}\n${value}`).values).toEqual([IP, NAME, URL, value]);
});

test.each([
  [`Deny tcp src outside:${IP}/54321 dst inside:192.0.2.1/53 by rule`, [IP, '192.0.2.1']],
  [`Deny inbound UDP from ${IP}/443 to 192.0.2.0/24`, [IP, '192.0.2.0/24']],
  [`client ${IP}#4711 (${NAME}): query`, [IP, NAME]],
  [`${IP}:4711->192.0.2.1:443`, [`${IP}:4711`, '192.0.2.1:443']],
  ['from fe80::1%eth0 to 2001:db8::1%2', ['fe80::1', '2001:db8::1']],
  [`${IP} - - [31/Dec/2026:09:00:01 +0000] 200`, [IP]],
  [`${IP}/8080`, [`${IP}/8080`]],
  [`GET http://${IP}/8080 at 10:30:00`, [`http://${IP}/8080`]],
])('finds the addresses in the log line %s', (line, values) => {
  expect(readList(line)).toEqual({ values, skipped: [] });
});

test.each(['2001:db8::g', '2001:db8:1:2:3:4:5', `${IP}/33`])('names %s as mistyped', (text) => {
  expect(readList(`${NAME}\t${text}`).skipped).toEqual([{ line: 1, text }]);
});

test('joins a name that was defanged with spaces', () => {
  expect(readList('evil [.] example').values).toEqual(['evil[.]example']);
});

test("a heading says that a URL's comma parts columns, and without one both readings are taken", () => {
  const rows = `${URL},phishing\n${URL}b,malware`;
  expect(readList(`url,threat\n${rows}`).values).toEqual([URL, `${URL}b`]);
  expect(readList(rows).values).toEqual([URL, `${URL},phishing`, `${URL}b`, `${URL}b,malware`]);
  expect(readList(`url,threat\n"${URL},b",phishing`).values).toEqual([`${URL},b`]);
  expect(readList(`url;threat\n${URL},b;phishing`).values).toEqual([`${URL},b`]);
  expect(readList(`${URL},${URL}b,${IP}`).values).toEqual([URL, `${URL}b`, IP]);
});

test('finds the URL in a row that lacks a cell, or goes on in the next line', () => {
  const heading = `Export\nurl,threat,note\n${IP},c2,old`;
  expect(readList(`${heading}\n${URL},phishing`).values).toContain(URL);
  expect(readList(`${heading}\n${URL},"two\nlines",new`).values).toContain(URL);
});

test('names the lines without a value, and mistyped values beside good ones', () => {
  expect(readList(`Indicators\n198.51.100\n${IP} 198.51.100.777 scanner ${MD5}0`)).toEqual({
    values: [IP],
    skipped: [
      { line: 1, text: 'Indicators' },
      { line: 2, text: '198.51.100' },
      { line: 3, text: '198.51.100.777' },
      { line: 3, text: `${MD5}0` },
    ],
  });
});

test('refuses a list that is too long', () => {
  const names = Array.from({ length: 50_001 }, (_, at) => `h${at}.example`);
  expect(() => readList(names.join('\n'))).toThrow('more than 50000 values');
  expect(() => readList('a\n'.repeat(100_001))).toThrow('more than 100000 lines');
  expect(() => readList(' '.repeat(4 * 1024 * 1024 + 1))).toThrow('give it in parts');
});
