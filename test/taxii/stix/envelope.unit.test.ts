import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_INVALID_OBJECTS, MAX_VALUES_PER_OBJECT } from '../../../lib/taxii/stix/envelope.ts';
import { bodyText, read, reassemble, stix, UUID } from './entries.ts';

const tool = stix('tool', { name: 'Größe 🔥', created: '2024-01-02T03:04:05.12Z' });
const toolText = JSON.stringify(tool);
const ID = `"x-a--${UUID}"`;

test('an entry holds the columns, and the rest as a view of the input', async () => {
  const input = new TextEncoder().encode(`{"objects":[${toolText}]}`);
  const [entry] = await read(input);
  expect(entry).toMatchObject({
    id: tool.id,
    type: 'tool',
    specVersion: '2.1',
    specVersionImplied: false,
    version: '2024-01-02T03:04:05.120000Z',
    versionText: '2024-01-02T03:04:05.12Z',
  });
  expect(bodyText(entry)).toBe('{"name":"Größe 🔥","created":"2024-01-02T03:04:05.12Z"}');
  expect(entry?.valid && entry.body.buffer).toBe(input.buffer);
});

test.each([
  ['nothing else', `{"type":"x-a","id":${ID}}`, '{}'],
  [
    'columns between members',
    `{"a":1,"id":${ID},"b":2,"c":3,"type":"x-a","d":4}`,
    '{"a":1,"b":2,"c":3,"d":4}',
  ],
  [
    'escaped keys',
    `{"\\u0069\\u0064":${ID},"t\\u0079pe":"x-a","spec\\u005Fversion":"2.1","i\\\\d":1}`,
    '{"i\\\\d":1}',
  ],
  ['repeated keys', `{"id":[1],"type":"b","a":1,"type":"x-a","id":${ID},"a":2}`, '{"a":1,"a":2}'],
  [
    'nested and similar keys',
    `{"type":"x-a","id":${ID},"a":{"id":1},"ids":2,"ID":3}`,
    '{"a":{"id":1},"ids":2,"ID":3}',
  ],
  [
    'exact values',
    `{"type":"x-a","id":${ID},"a":[9007199254740993,1.0,-0,1E400,"\\u0000\\ud800\\/"]}`,
    '{"a":[9007199254740993,1.0,-0,1E400,"\\u0000\\ud800\\/"]}',
  ],
  [
    'blanks',
    `{ "type" : "x-a",\r\n "a b" : [ "c \\" d\\\\" , { } ] ,"id":${ID}\t}`,
    '{"a b":["c \\" d\\\\",{}]}',
  ],
])('body of an object with %s', async (_, object, body) => {
  const [entry] = await read(`{"objects":[${object}]}`);
  expect(bodyText(entry)).toBe(body);
  expect(entry?.id).toBe(`x-a--${UUID}`);
});

test('each object can be put together again', async () => {
  const member = fc.tuple(fc.string(), fc.jsonValue({ stringUnit: 'binary', maxDepth: 2 }));
  const object = fc
    .array(member, { maxLength: 5 })
    .map((members) => [...members, ...Object.entries(stix('x-thing'))])
    .chain((members) => fc.shuffledSubarray(members, { minLength: members.length }))
    .map((members) => ({ ...Object.fromEntries(members), ...stix('x-thing') }));
  await fc.assert(
    fc.asyncProperty(
      fc.array(object, { maxLength: 4 }),
      fc.constantFrom('', ' ', '\r\n'),
      async (objects, indent) => {
        const text = JSON.stringify({ x_before: { objects: [1] }, objects, x_after: [[{}]] }, null, indent);
        expect((await read(text)).map(reassemble)).toEqual(JSON.parse(text).objects);
      },
    ),
    { seed: 3, numRuns: 300 },
  );
});

const bundle = `{"objects":[${toolText}],"type":"bundle","id":"bundle--${UUID}"}`;
test.each([
  ['a bundle', bundle],
  ['an escaped objects key', `{"\\u006fbjects":[${toolText}],"anything":null}`],
  ['a byte order mark', `\ufeff${bundle}\r\n`],
  ['UTF-16LE', Buffer.from(`\ufeff${bundle}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${bundle}`, 'utf16le').swap16()],
])('reads %s', async (_, body) => {
  expect((await read(body)).map(reassemble)).toEqual([tool]);
});

test.each(['{}', '{"objects":[]}', '{"more":false,"x_note":1}', `{"type":"bundle","id":"bundle--${UUID}"}`])(
  '%s is empty',
  async (body) => expect(await read(body)).toEqual([]),
);

test.each([
  ['is a single object', toolText],
  ['is a list', `[${toolText}]`],
  ['is a single value', 'null'],
  ['"objects" that is not a list', `{"objects":{"0":${toolText}}}`],
  ['has "Objects" but no "objects"', `{"Objects":[${toolText}]}`],
  ['has "objects" twice', `{"objects":[${toolText}],"objects":[]}`],
  ['is not valid JSON', `{"objects":[${toolText}],"x_other":[1,]}`],
  ['ends early', `{"objects":[${toolText}]`],
  ['UTF-16 without a byte order mark', Buffer.from(bundle, 'utf16le').swap16()],
  ['is not valid UTF-8', Buffer.from('{"objects":[],"x_a":"é"}', 'latin1')],
])('refuses a body: %s', async (cause, body) => {
  await expect(read(body)).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringContaining(cause),
  });
});

test('invalid objects keep their place and a storable id', async () => {
  const junk = { type: 'tool', id: `\0${'x'.repeat(98)}🔥`, modified: 'soon\0' };
  const entries = await read(JSON.stringify({ objects: [[{ a: 1 }], tool, junk, tool] }));
  expect(entries[0]).toEqual({
    valid: false,
    id: '',
    versionText: '1970-01-01T00:00:00.000000Z',
    reason: 'objects[0]: it is not a JSON object',
  });
  expect(entries[2]).toMatchObject({ id: `\ufffd${'x'.repeat(98)}\ufffd`, versionText: 'soon\ufffd' });
  expect(entries.map(reassemble)).toEqual([
    expect.any(String),
    tool,
    expect.stringMatching(/^objects\[2]: id /),
    tool,
  ]);
});

test('a body of junk is refused at the limit, before the rest is read', async () => {
  await expect(read(`{"objects":[${'0,'.repeat(MAX_INVALID_OBJECTS + 1)}broken`)).rejects.toMatchObject({
    code: 'unprocessable',
    message: expect.stringContaining('The first is objects[0]: it is not a JSON object'),
  });
});

test('an object with too many values fails alone, and other work runs meanwhile', async () => {
  const body = JSON.stringify({
    objects: [stix('x-a', { a: Array(MAX_VALUES_PER_OBJECT * 2).fill(0) }), tool],
  });
  const order: string[] = [];
  setTimeout(() => order.push('other work'));
  const entries = await read(body);
  expect(order).toEqual(['other work']);
  expect(entries.map(reassemble)).toEqual([
    `objects[0]: it holds more than ${MAX_VALUES_PER_OBJECT} values`,
    tool,
  ]);
});
