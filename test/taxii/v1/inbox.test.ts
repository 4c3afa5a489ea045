import { describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { clientOf } from './client.ts';
import { binding, block, COUNT_ONLY, CSV, message, STIX, after as since, tag } from './messages.ts';
import { accountRow, collectionRow, openTaxiiDatabase, serviceRow } from './rows.ts';

const TOO_DEEP = '<a>'.repeat(300) + '</a>'.repeat(300);
const ENTITY = `<!DOCTYPE a [<!ENTITY b "c">]>${message('Inbox_Message')}`;

describe('with default settings', () => {
  const server = useServer(async () => ({
    seedSql: await openTaxiiDatabase(
      ...['echo', 'untouched', 'one', 'two'].map((name) => collectionRow(name)),
      collectionRow('set', { type: 'DATA_SET' }),
      collectionRow('mixed-set', { type: 'DATA_SET' }),
      collectionRow('mixed-feed'),
      collectionRow('followed'),
      collectionRow('disabled', { available: false }),
      collectionRow('pull-only', { services: ['poll'] }),
      serviceRow('drop', 'inbox', { authentication_required: false, supported_content: [STIX, CSV] }),
      serviceRow('limited', 'inbox', { destination_collections: ['hosts'] }),
      serviceRow('strict', 'inbox', { destination_collection_required: true }),
      collectionRow('stix', { bindings: [[STIX, []]] }),
      collectionRow('hosts', { bindings: [[CSV, ['hosts']]] }),
      accountRow('reader', { untouched: 'read' }),
      accountRow('writer', { untouched: 'modify', one: 'read' }),
    ),
  }));
  const [admin, nobody] = [clientOf(server, 'admin'), clientOf(server)];

  test.each([
    '<a xmlns="urn:x"/>',
    '<ext:a xmlns:ext="urn:x">Subject: a prefix that ends like that of the message</ext:a>',
    '&lt;a/&gt;&lt;b/&gt;',
    '&lt;a/&gt;',
    '<a b="é">é 😀 \\x3c <![CDATA[<&]]></a>',
    '\n<!-- first --><a/> and <b/>',
    ' a &amp; b&#13;\n',
    '\uFEFFmarked',
    '',
  ])('the content %j comes back as it went in', async (content) => {
    await admin.fill('echo', [content]);
    expect((await admin.poll('echo')).contents.at(-1)).toBe(content);
  });

  test('a block in a set keeps its label, its message and the namespaces that it inherits', async () => {
    const sent = block('<a id="ex:1"/>', { label: '2999-01-01T01:00:00.123456+01:00', note: 'a &lt; b' });
    await admin.send(
      '/inbox',
      message('Inbox_Message', { 'xmlns:ex': 'urn:ex' }, tag('Destination_Collection_Name', 'set'), sent),
    );
    expect((await admin.poll('set')).blocks.at(-1)).toEqual({
      content: '<a xmlns:ex="urn:ex" id="ex:1"/>',
      label: '2999-01-01T00:00:00.123456Z',
      message: 'a < b',
    });
  });

  test('a poller that follows a feed gets each block once, however its sender dates it', async () => {
    await admin.fill('followed', ['future'], '2999-01-01T00:00:00Z');
    const first = await admin.poll('followed');
    await admin.fill('followed', ['back-dated'], '2001-01-01T00:00:00Z');
    const second = await admin.poll('followed', since(first.end));
    expect([first.contents, second.contents]).toEqual([['future'], ['back-dated']]);
  });

  test('a block for a feed and a set has the label of the server in one and of the sender in the other', async () => {
    const label = '2001-01-01T00:00:00.000000Z';
    const { end } = await admin.poll('mixed-feed');
    await admin.push(['mixed-feed', 'mixed-set'], [block('dated', { label }), block('undated')]);
    const [feed, set] = [await admin.poll('mixed-feed', since(end)), await admin.poll('mixed-set')];
    expect([feed.contents, set.contents]).toEqual([
      ['dated', 'undated'],
      ['dated', 'undated'],
    ]);
    expect(set.blocks.map((stored) => stored.label)).toEqual([label, feed.blocks[1].label]);
    expect(
      await server.sql('select content_block_count from inbox_messages order by id desc limit 1'),
    ).toEqual([{ content_block_count: 2 }]);
  });

  test.each([
    ['UNSUPPORTED_CONTENT', ['untouched', 'stix'], block('x', { kind: binding(CSV) })],
    ['DESTINATION_COLLECTION_ERROR', ['untouched', 'unknown'], ''],
    ['DESTINATION_COLLECTION_ERROR', ['untouched', 'disabled'], ''],
    ['DESTINATION_COLLECTION_ERROR', ['untouched', 'pull-only'], ''],
    ['BAD_MESSAGE', ['untouched'], block('x', { label: '2024-02-30T00:00:00Z' })],
    ['BAD_MESSAGE', ['untouched'], block('x', { kind: binding('b'.repeat(301)) })],
    ['BAD_MESSAGE', ['untouched'], tag('Content_Block', binding(STIX))],
    ['BAD_MESSAGE', ['untouched'], tag('Content_Block', binding(STIX) + tag('Content') + tag('Content'))],
    ['BAD_MESSAGE', ['untouched'], tag('ContentBlock')],
    ['BAD_MESSAGE', ['untouched'], block(TOO_DEEP)],
  ])('%s stores nothing (%#)', async (status, to, fault) => {
    expect((await admin.push(to, [block('good'), fault])).status).toBe(status);
    expect((await admin.poll('untouched', COUNT_ONLY)).count).toBe('0');
  });

  test('every destination needs the right to write, and a reader is refused unparsed', async () => {
    expect((await clientOf(server, 'writer').push(['untouched', 'one'], [block('x')])).status).toBe(
      'UNAUTHORIZED',
    );
    expect(
      await clientOf(server, 'reader').push(['untouched'], ['<broken', ' '.repeat(200_000)]),
    ).toMatchObject({
      status: 'UNAUTHORIZED',
      attributes: { in_response_to: 'urn:m:7' },
    });
    expect((await admin.poll('untouched')).contents).toEqual([]);
  });

  test('with no destination, each block goes where it is accepted', async () => {
    const host = (name: string) => block(name, { kind: binding(CSV, 'hosts') });
    expect((await nobody.push([], [block('package'), host('a')], '/drop')).status).toBe('SUCCESS');
    expect((await admin.push([], [host('b')], '/limited')).status).toBe('SUCCESS');
    expect((await admin.poll('stix')).contents).toEqual(['package']);
    expect((await admin.poll('hosts')).contents).toEqual(['a', 'b']);

    expect((await nobody.push([], [block('x', { kind: binding('urn:x') })], '/drop')).details).toEqual({
      SUPPORTED_CONTENT: [STIX, CSV],
    });
    expect((await nobody.push([], [block('x', { kind: binding(CSV) })], '/drop')).status).toBe(
      'UNSUPPORTED_CONTENT',
    );
    expect((await nobody.push(['one'], [], '/drop')).status).toBe('DESTINATION_COLLECTION_ERROR');
    expect((await nobody.poll('stix')).status).toBe('UNAUTHORIZED');
    expect((await admin.push(['stix'], [], '/limited')).details).toEqual({
      ACCEPTABLE_DESTINATION: ['hosts'],
    });
    expect((await admin.push([], [], '/strict')).details).toEqual({
      ACCEPTABLE_DESTINATION: ['stix', 'hosts'],
    });
  });

  test("crossing messages are all stored, in OpenTAXII's form", async () => {
    const pushes = Array.from({ length: 10 }, (_, n) =>
      admin.push(n % 2 ? ['one', 'two'] : ['two', 'one', 'two'], [block('shared')]),
    );
    for (const { status } of await Promise.all(pushes)) expect(status).toBe('SUCCESS');
    expect(
      await server.sql(`
        select count(*), min(destination_collections) as destinations, min(service_id) as service,
          bool_and(position('>shared<' in original_message) > 0) as raw,
          (select array_agg(volume) from data_collections where name in ('one', 'two')) as volumes
        from content_blocks join inbox_messages m on m.id = inbox_message_id where content = 'shared'`),
    ).toEqual([{ count: 10, destinations: '["one","two"]', service: 'inbox', raw: true, volumes: [10, 10] }]);
  });

  test('entities are refused, and a message of over ten million bytes is taken', async () => {
    expect((await admin.send('/inbox', ENTITY)).message).toMatch(/ENTITY/);
    expect(
      (
        await admin.send(
          '/inbox',
          message('Inbox_Message', {}, tag('Destination_Collection_Name', 'echo')) + ' '.repeat(10_000_000),
        )
      ).status,
    ).toBe('SUCCESS');
  });
});

describe('with every switch turned', () => {
  const server = useServer(async () => ({
    seedSql: await openTaxiiDatabase(collectionRow('set', { type: 'DATA_SET' })),
    settings: {
      domain: 'https://taxii.example',
      legacy_responses: true,
      taxii1: {
        save_raw_inbox_messages: false,
        xml_parser_supports_huge_tree: false,
        count_blocks_in_poll_responses: true,
        unauthorized_status: 'DENIED',
        assign_timestamp_labels: true,
      },
    },
  }));
  const admin = clientOf(server, 'admin');

  test('statuses are renamed, and the limits hold', async () => {
    const refused = await clientOf(server).poll('set');
    expect([refused.status, refused.headers.get('X-TAXII-Protocol')]).toEqual([
      'DENIED',
      'urn:taxii.mitre.org:protocol:https:1.0',
    ]);
    expect(await admin.send('/inbox', ENTITY)).toMatchObject({
      status: 'INVALID_REQUEST',
      message: expect.stringMatching(/ENTITY/),
    });
    expect((await admin.push([], [block(TOO_DEEP)])).message).toMatch(/at most 256 deep/);
    expect((await admin.push([], [block('x'.repeat(10_000_000))])).message).toMatch(
      /10000000 bytes.*huge_tree/,
    );
  });

  test('the server labels and counts blocks, and keeps no message', async () => {
    await admin.fill('set', ['a', 'b', 'c'], '2001-01-01T00:00:00Z');
    const first = await admin.poll('set', '', '/paged');
    expect([first.count, (await admin.part('set', first.attributes.result_id, 2)).count]).toEqual(['3', '3']);
    expect(first.blocks[0].label).not.toMatch(/^2001/);
    expect(await server.sql('select id from inbox_messages')).toEqual([]);
  });
});
