import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectValidOpenApi } from '../../support/openapi.ts';
import { sharedData } from '../../support/public-data.ts';
import { useEndpoints } from '../../tracker/api-endpoints/client.ts';

const t = useEndpoints();

const expectations = Object.entries(
  JSON.parse(readFileSync(sharedData('scanners', 'expected.json'), 'utf8')),
);

test.each(expectations.filter(([name]) => /^(openapi|har|postman)\//.test(name)))(
  '%s',
  async (name, { operations, requests }) => {
    const list = await t.newAsset();
    const document = readFileSync(sharedData('scanners', name), 'utf8');
    const { format, created, skipped, items } = await t.owner.post(`${list}/bulk`, { document });
    const expected = operations ?? requests;
    expect([format, created + skipped]).toEqual([name.split('/')[0], expected.length]);
    // An asset has each method and path once.
    expect(items.map(({ method, path, source_url }) => `${method} ${source_url ?? path}`).sort()).toEqual(
      [...new Set(expected.map((request) => request.join(' ')))].sort(),
    );
    for (const { path, parameters, source_url } of requests ? items : []) {
      const { pathname, searchParams } = new URL(source_url);
      expect([path, parameters.map((one) => [one.name, one.value])]).toEqual([pathname, [...searchParams]]);
    }
    expect((await t.owner.post(`${list}/bulk`, { document })).created).toBe(0);
    await expectValidOpenApi(await t.owner.get(`${list}/openapi`));
  },
);
