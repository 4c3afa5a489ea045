import { describe, expect, test } from 'vitest';
import { idsOf, stix, useExchange } from '../client.ts';
import { clientOf } from '../v1/client.ts';
import { block } from '../v1/messages.ts';
import { COLLECTION, ROOT, SHAPES, TOOL } from './shapes.ts';

describe.each(Object.entries(SHAPES))('the database of %s', (_name, seedSql) => {
  const { server, admin, anonymous, newCollection } = useExchange({ seedSql });

  test('serves its blocks and takes new ones', async () => {
    const client = clientOf(server, 'admin', 'admin-pass');
    expect((await client.push(['feed'], [block('new text')], '/in')).status).toBe('SUCCESS');
    expect((await client.poll('feed', '', '/out')).text).toMatch(/<old\b.*new text/s);
  });

  test('takes a new collection, which is private', async () => {
    const { path } = await newCollection();
    const { body } = await admin.add(path, [stix()]);
    expect((await admin.get(`/taxii2/default/status/${body.id}/`)).body.success_count).toBe(1);
    expect((await anonymous.get(`${path}/objects/`)).status).toBe(401);
    expect((await anonymous.add(path, [stix()])).status).toBe(401);
  });

  if (seedSql.includes(TOOL)) {
    test('lists its root by UUID, until an administrator changes that', async () => {
      const edit = (fields: object) => admin.send('PATCH', `/management/api-roots/${ROOT}`, fields);
      const discovery = async () => (await anonymous.get('/taxii2/')).body;
      await edit({ default: true, title: 'Renamed' });
      const url = `${server.url}/taxii2/${ROOT}/`;
      expect(await discovery()).toMatchObject({ default: url, api_roots: expect.arrayContaining([url]) });
      await edit({ listed_by_id: false });
      expect((await discovery()).default).toBe(`${server.url}/taxii2/default/`);
      for (const name of [ROOT, 'default', 'old-root', 'renamed'])
        expect((await admin.get(`/taxii2/${name}/`)).body.title).toBe('Renamed');
    });

    test('serves its objects and takes new ones', async () => {
      const [path, object] = [`/taxii2/${ROOT}/collections/${COLLECTION}`, stix()];
      await admin.add(path, [object]);
      expect(idsOf(await admin.walk(`${path}/objects/?limit=1`))).toEqual([TOOL, object.id]);
    });
  }
});
