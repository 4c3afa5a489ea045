import { describe, expect, test } from 'vitest';
import { sendMessage, statusTypeOf } from '../../support/taxii1-requests.ts';
import { basic, idsOf, stix, useExchange } from '../client.ts';
import { COLLECTION, ROOT, SHAPES, TOOL } from './shapes.ts';

describe.each(Object.entries(SHAPES))('the database of %s', (_name, seedSql) => {
  const { server, admin, anonymous, newCollection } = useExchange({ seedSql });

  test('serves its blocks and takes new ones', async () => {
    const send = (path: string, name: string, attributes: string, inner = '') =>
      sendMessage(server.url + path, basic('admin', 'admin-pass'), name, attributes, inner);
    const message = `<Destination_Collection_Name>feed</Destination_Collection_Name>
      <Content_Block><Content_Binding binding_id="urn:example"/><Content>new text</Content></Content_Block>`;
    expect(statusTypeOf(await send('/in', 'Inbox_Message', '', message))).toBe('SUCCESS');
    expect(await send('/out', 'Poll_Request', 'collection_name="feed"')).toMatch(/<old\b.*new text/s);
  });

  test('takes a new collection, which is private', async () => {
    const { path } = await newCollection();
    const { body } = await admin.add(path, [stix()]);
    expect((await admin.get(`/taxii2/default/status/${body.id}/`)).body.success_count).toBe(1);
    expect((await anonymous.get(`${path}/objects/`)).status).toBe(401);
    expect((await anonymous.add(path, [stix()])).status).toBe(401);
  });

  if (seedSql.includes(TOOL)) {
    test('serves its objects and takes new ones', async () => {
      const [path, object] = [`/taxii2/${ROOT}/collections/${COLLECTION}`, stix()];
      await admin.add(path, [object]);
      expect(idsOf(await admin.walk(`${path}/objects/?limit=1`))).toEqual([TOOL, object.id]);
    });
  }
});
