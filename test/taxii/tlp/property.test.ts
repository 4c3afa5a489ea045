import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stix, useExchange } from '../client.ts';
import { LEVELS, ownTlp, TLP1, TLP2 } from './markings.ts';

const { newCollection, newAccount } = useExchange();
const UNDEFINED = LEVELS.length;
const OBJECTS = 10;

const marking = fc.record({
  level: fc.nat(4),
  source: fc.constantFrom('1.0', '2.0', '2.0', 'own'),
  granular: fc.boolean(),
});
const version = fc.record({
  object: fc.nat(OBJECTS - 1),
  year: fc.integer({ min: 2001, max: 2020 }),
  markings: fc.array(marking, { maxLength: 2 }),
});
const post = fc.record({
  writer: fc.nat(2),
  versions: fc.array(version, { minLength: 1, maxLength: 4 }),
  defines: fc.array(fc.nat(4), { maxLength: 1 }),
});

const keyOf = ({ id, modified, version: stated }) => `${id} ${modified ?? stated}`;

async function play(posts) {
  const { id, path } = await newCollection();
  const writers = await Promise.all(
    [[], [], ['curate']].map((more) => newAccount({ [id]: ['read', 'write', ...more] })),
  );
  const readers = await Promise.all(
    [...LEVELS, undefined].map((max_tlp) => newAccount({ [id]: ['read'] }, { max_tlp })),
  );
  const objects = Array.from({ length: OBJECTS }, () => stix());
  const own = LEVELS.map(ownTlp);
  const refOf = ({ level, source }) =>
    source === 'own' ? own[level].id : (source === '1.0' && TLP1[LEVELS[level]]) || TLP2[LEVELS[level]];
  const build = ({ object, year, markings }) => {
    const [whole, parts] = [false, true].map((granular) =>
      markings.filter((each) => each.granular === granular).map(refOf),
    );
    return {
      ...objects[object],
      modified: `${year}-01-01T00:00:00.000Z`,
      ...(whole.length > 0 && { object_marking_refs: whole }),
      ...(parts.length > 0 && {
        granular_markings: parts.map((marking_ref) => ({ marking_ref, selectors: ['name'] })),
      }),
    };
  };

  // The model.
  const stored = new Map();
  const owners = new Map();
  const defined = new Set();
  const redated = new Set();
  const levelOf = ({ markings }) =>
    Math.max(
      0,
      ...markings.map(({ level, source }) => (source === 'own' && !defined.has(level) ? UNDEFINED : level)),
    );
  const latestOf = (each) =>
    [...stored.values()].filter(({ object }) => object === each.object).sort((a, b) => b.year - a.year)[0];
  const visible = (ceiling) =>
    [...stored.values()].filter((each) => Math.max(levelOf(each), levelOf(latestOf(each))) <= ceiling);
  const everVisible = readers.map(() => new Set());

  let isWriting = true;
  const polling = readers.map(async (reader) => {
    const got = [];
    for (let after = '', isLast = false; !isLast; ) {
      isLast = !isWriting;
      for (let more = true; more; ) {
        const { body, headers } = await reader.get(
          `${path}/objects/?match[type]=tool&match[version]=all&limit=3${after}`,
        );
        got.push(...(body.objects ?? []).map(keyOf));
        if (body.objects?.length) after = `&added_after=${headers.get('X-TAXII-Date-Added-Last')}`;
        ({ more } = body);
      }
    }
    return got;
  });

  try {
    for (const { writer, versions, defines } of posts) {
      const waiting = [...stored.values()].filter((each) => levelOf(each) === UNDEFINED);
      for (const level of defines) defined.add(level);
      for (const each of waiting) if (levelOf(each) < UNDEFINED) redated.add(objects[each.object].id);
      const failing = versions.filter((each) => {
        const content = build(each);
        const held = stored.get(keyOf(content));
        if (held) return JSON.stringify(held.content) !== JSON.stringify(content);
        if (writer < 2 && (owners.get(each.object) ?? writer) !== writer) return true;
        if (!owners.has(each.object)) owners.set(each.object, writer);
        stored.set(keyOf(content), { ...each, content });
        return false;
      });
      const { body } = await writers[writer].add(path, [
        ...versions.map(build),
        ...defines.map((level) => own[level]),
      ]);
      expect(body.failure_count, JSON.stringify(body)).toBe(failing.length);
      for (const [ceiling, seen] of everVisible.entries())
        for (const { content } of visible(ceiling)) seen.add(keyOf(content));
    }
  } finally {
    isWriting = false;
  }

  for (const [ceiling, reader] of readers.entries()) {
    const all = visible(ceiling);
    const latest = all.filter((each) => each === latestOf(each));
    const keys = (versions) => versions.map(({ content }) => keyOf(content)).sort();
    const got = await polling[ceiling];
    expect(got.filter((key) => !everVisible[ceiling].has(key))).toEqual([]);
    expect(keys(latest).filter((key) => !got.includes(key))).toEqual([]);
    expect(got.filter((key, at) => got.indexOf(key) !== at && !redated.has(key.split(' ')[0]))).toEqual([]);

    const listed = async (rest) =>
      (await reader.walk(`${path}/${rest}&limit=4`))
        .filter((each) => each.id.startsWith('tool'))
        .map(keyOf)
        .sort();
    for (const list of ['objects', 'manifest'])
      for (const filter of ['x=1', 'match[name]=Example', `match[id]=${objects.map((each) => each.id)}`]) {
        expect(await listed(`${list}/?${filter}`)).toEqual(keys(latest));
        expect(await listed(`${list}/?${filter}&match[version]=all`)).toEqual(keys(all));
      }
    for (const [at, object] of objects.entries()) {
      const its = all.filter((each) => each.object === at);
      const [one, versions] = await Promise.all(
        ['', 'versions/'].map((rest) => reader.get(`${path}/objects/${object.id}/${rest}`)),
      );
      expect([one.status, versions.status]).toEqual(its.length > 0 ? [200, 200] : [404, 404]);
      expect(one.body.objects).toEqual(its[0] && [latestOf(its[0]).content]);
      expect(versions.body.versions?.sort() ?? []).toEqual(its.map(({ content }) => content.modified).sort());
    }
  }
}

test('no reader gets anything above its level, and each gets all within it once, while others write', {
  timeout: 240_000,
}, async () => {
  const property = fc.asyncProperty(fc.array(post, { minLength: 6, maxLength: 16, size: 'max' }), play);
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 15),
    numRuns: Number(process.env.RUNS ?? 5),
    endOnFailure: true,
  });
});
