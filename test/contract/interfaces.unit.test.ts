import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { breaks } from './interfaces/breaks.ts';
import { exported } from './interfaces/exports.ts';
import { programs } from './interfaces/programs.ts';
import { apiDocument, mcp, openApi, settings } from './interfaces/services.ts';

const surfaces = { exports: exported, programs, settings, mcp, openapi: openApi };
// Each folder holds one release's interfaces, and never changes once that release is out.
const root = new URL('fixtures/interfaces/', import.meta.url);
const fileOf = (name, release) => new URL(`${release}/${name}.json`, root);
const recorded = (name, release = version) => JSON.parse(readFileSync(fileOf(name, release), 'utf8'));

/** What has changed since a release on purpose. A break also needs its upgrade step in CHANGELOG.md. */
const CHANGED = {
  '0.1.0': {
    exports: ['type ToolRun gives.outputFile was removed'],
    // These only take more methods, but patterns cannot be compared.
    openapi: Array(4).fill(expect.stringMatching(/api-endpoints.*\.method(\[\])? has another format/)),
  },
};

function record(name, surface) {
  const lines = Object.entries(surface).map(
    ([key, shape]) => `${JSON.stringify(key)}:${JSON.stringify(shape)}`,
  );
  mkdirSync(new URL(version, root), { recursive: true });
  writeFileSync(fileOf(name, version), `{\n${lines.join(',\n')}\n}\n`);
}

test.each(Object.keys(surfaces))('nothing recorded of the %s is broken', async (name) => {
  const current = await surfaces[name]();
  if (process.env.npm_lifecycle_event === 'record-contract') record(name, current);
  expect(readdirSync(root)).toContain('0.1.0');
  for (const release of readdirSync(root)) {
    expect(Object.keys(recorded(name, release)).length).toBeGreaterThan(20);
    expect(breaks(recorded(name, release), current), release).toEqual(CHANGED[release]?.[name] ?? []);
  }
});

describe('a change to the OpenAPI document', () => {
  const original = apiDocument;
  function breaksAfter(change) {
    const document = structuredClone(original);
    const { get: list, post: create } = document.paths['/pentests'];
    const body = create.requestBody.content['application/json'].schema;
    change({ paths: document.paths, list, create, body, reply: document.components.schemas.Pentest });
    return breaks(openApi(original), openApi(document)).join('\n');
  }

  test.each([
    ['GET /pentests was removed', ({ paths }) => delete paths['/pentests'].get],
    ['takes.page was removed', ({ list }) => (list.parameters = [])],
    ['is newly required', ({ list }) => (list.parameters[0].required = true)],
    ['client is newly required', ({ body }) => body.required.push('client')],
    ['client was removed', ({ body }) => delete body.properties.client],
    ['name has a lower maximum', ({ body }) => body.properties.name.maxLength--],
    ['name has a higher minimum', ({ body }) => (body.properties.name.minLength = 9)],
    ['name has another format', ({ body }) => (body.properties.name.pattern = '^a')],
    ['name is no longer string', ({ body }) => (body.properties.name = { type: 'integer' })],
    ['status lost the value', ({ body }) => body.properties.status.enum.pop()],
    ['lost the value "viewer"', ({ list }) => (list['x-least-role'] = 'owner')],
    ['201 was removed', ({ create }) => (create.responses = { 200: create.responses[201] })],
    ['name was removed', ({ reply }) => delete reply.properties.name],
    ['name may now be absent', ({ reply }) => (reply.required = [])],
    ['name may now be null', ({ reply }) => (reply.properties.name.type = ['string', 'null'])],
  ])('fails with "%s"', (fault, change) => {
    expect(breaksAfter(change)).toContain(fault);
  });

  test('passes when it only adds or widens', () => {
    const widen = ({ paths, list, body, reply }) => {
      paths['/new'] = { get: list };
      list.parameters.push({ name: 'colour', required: false, schema: { type: 'string' } });
      body.properties.colour = { type: 'string' };
      body.properties.name.maxLength++;
      body.properties.status.enum.push('dormant');
      body.required = [];
      reply.properties.colour = { type: 'string' };
      reply.required.push('colour');
    };
    expect(breaksAfter(widen)).toBe('');
  });
});

test.each([
  ['exports', '"createApp":', '"makeApp":', 'createApp was removed'],
  ['exports', '"type Db":', '"type Pool":', 'type Db was removed'],
  ['exports', '"logger?":', '"logger":', 'type HostOptions takes.logger is newly required'],
  ['exports', '"wake":', '"rouse":', 'type ScanWorker gives.wake was removed'],
  ['programs', '"--port?":', '"--listen?":', 'parapet serve takes.--port was removed'],
  [
    'programs',
    '"--read-only?":"switch"',
    '"--read-only?":"text"',
    'parapet-mcp takes.--read-only is no longer switch',
  ],
  ['settings', '"default":9000', '"default":9001', 'port takes.port has another default'],
  ['settings', '"SVC_TAXII_PORT":', '"PORT":', 'SVC_TAXII_PORT was removed'],
  ['mcp', '"list_engagements":', '"engagements":', 'list_engagements was removed'],
])('the %s fail when %s becomes %s', (name, from, to, fault) => {
  const changed = JSON.parse(JSON.stringify(recorded(name)).replaceAll(from, to));
  expect(breaks(recorded(name), changed)).toContain(fault);
});
