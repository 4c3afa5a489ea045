import { createContext, Script } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Content } from '../../lib/core/content.ts';
import { Refusal } from '../../lib/core/refusal.ts';
import { BundleReader } from '../../lib/formats/json/bundle-reader.ts';
import { JsonScanner } from '../../lib/formats/json/byte-scanner.ts';
import { parseMarkdown } from '../../lib/formats/markdown/parse.ts';
import { toInstant } from '../../lib/formats/text/timestamp.ts';
import { decodeXml } from '../../lib/formats/xml/decode.ts';
import { parseXml } from '../../lib/formats/xml/document.ts';
import { readUpload } from '../../lib/http/multipart.ts';
import { parsePattern } from '../../lib/taxii/patterns/parse.ts';
import { PatternError } from '../../lib/taxii/patterns/tokens.ts';
import { readEnvelope } from '../../lib/taxii/stix/envelope.ts';
import { checkObject } from '../../lib/taxii/stix/validation.ts';
import { readSyncFile } from '../../lib/taxii/sync/file.ts';
import { decodeCursor } from '../../lib/taxii/v2/cursor.ts';
import { syntaxOf } from '../../lib/taxii/v2/match/conditions.ts';
import { MATCH_FIELDS } from '../../lib/taxii/v2/match/fields.ts';
import { readDocument } from '../../lib/tracker/api-endpoints/document.ts';
import { canonicalPath } from '../../lib/tracker/files/paths.ts';
import { scoreVector } from '../../lib/tracker/findings/cvss/score.ts';
import { readReport } from '../../lib/tracker/imports/read/formats.ts';
import { unpack as unpackReport } from '../../lib/tracker/imports/read/unpacking.ts';
import { readPicture } from '../../lib/tracker/reports/content/images.ts';
import { markdownHtml } from '../../lib/tracker/reports/html/markdown.ts';
import { unpackTemplate } from '../../lib/tracker/reports/word/archive.ts';
import { readTemplate } from '../../lib/tracker/reports/word/template.ts';
import { webpToPng } from '../../lib/tracker/reports/word/webp-to-png.ts';
import { parsePorts } from '../../lib/tracker/scans/tools/ports.ts';
import { readScopeList } from '../../lib/tracker/scope/reading/list.ts';
import { looksLikeRange, parseRange, rangeText } from '../../lib/tracker/values/addresses.ts';
import { parseAssetValue } from '../../lib/tracker/values/asset-value.ts';
import { mutateFile, mutateText, mutateValue } from './mutate.ts';
import * as seeds from './seeds.ts';
import { HANG_MS, runTrials } from './trials.ts';

const from =
  (mutate) =>
  (...given) =>
  (random) =>
    mutate(random, random.pick(given));
const [text, file, value] = [mutateText, mutateFile, mutateValue].map(from);
const isRefusal = (error) => error instanceof Refusal && error.status < 500;
// Programs and the panel show a plain Error's message as it is.
const isPlain = (error) => error.constructor === Error || isRefusal(error);
const LIMIT = { bytes: 1_000_000 };
const STRICT = { allowCustomProperties: false };

const SCOPE_LIST = `Subject: Scope\nIn scope:\n- 192.0.2.0/24 (except .5 and 192.0.2.7-9), *.example[.]com
| Host | Scope | Ports |\n| a.example.com | yes | 80, 443 |\n"2001:db8::1";"out"\nDo not test: hxxps://b.example.com/x, 198.51.100.*`;

async function* inChunks(bytes) {
  for (let at = 0; at < bytes.length; at += 97) yield bytes.subarray(at, at + 97);
}

/** Each has a name, a maker of inputs, a reader that gives nothing or refuses, and the form of a refusal. */
const parsers = [
  ['XML', file(seeds.XML), (bytes) => parseXml(decodeXml(bytes, 'It'), ({ name }) => name === 'Content')],
  [
    'the JSON scanner',
    file(JSON.stringify(seeds.BUNDLE, null, 1)),
    async (bytes) => {
      const scanner = new JsonScanner('It', { key() {}, value() {} });
      for await (const chunk of inChunks(bytes)) scanner.write(chunk);
      scanner.end();
      return [JSON.parse(bytes.toString())];
    },
  ],
  [
    'envelopes',
    file(seeds.BUNDLE),
    async (bytes) =>
      (await readEnvelope(bytes, STRICT)).map(
        (entry) => entry.valid && JSON.parse(Buffer.from(entry.body).toString()),
      ),
  ],
  [
    'bundles',
    file(seeds.BUNDLE, { more: true, next: 'a', objects: [{}] }),
    async (bytes) => {
      for await (const objects of new BundleReader('It').read(inChunks(bytes)))
        for (const object of objects) JSON.parse(Buffer.from(object).toString());
      return true;
    },
    isPlain,
  ],
  ['STIX patterns', text(...seeds.PATTERNS), parsePattern, (error) => error instanceof PatternError],
  [
    'STIX objects',
    value(...seeds.STIX_OBJECTS),
    (object) =>
      [STRICT, { allowCustomProperties: true }].some(
        (options) => typeof checkObject(object, options) !== 'string',
      ),
  ],
  [
    'cursors',
    (random) => {
      const cursor = mutateFile(random, `${seeds.INSTANT}|${seeds.BUNDLE.id}|${seeds.INSTANT}`).toString(
        'base64',
      );
      return random.oneIn(3) ? mutateText(random, cursor) : cursor;
    },
    decodeCursor,
  ],
  [
    'timestamps',
    text(seeds.INSTANT, '0001-01-01 00:00:60-01:30', '9999-12-31t23:59:59.1234567+0100'),
    (given) => {
      const instant = toInstant(given);
      if (instant) expect(new Date(instant).toISOString().slice(0, 23)).toBe(instant.slice(0, 23));
      return instant;
    },
  ],
  [
    'match fields',
    (random) => [
      text('a,b', '50,-1', 'true', 'red', seeds.INSTANT, seeds.BUNDLE.id)(random),
      value(...seeds.STIX_OBJECTS)(random),
    ],
    ([wanted, object]) =>
      MATCH_FIELDS.filter((field) =>
        syntaxOf(field)
          .read(wanted)
          ?.holdsFor({ ...object }),
      ),
  ],
  [
    'multipart forms',
    file(seeds.FORM),
    (body) =>
      readUpload(new Request('http://localhost/', { method: 'POST', body, headers: seeds.FORM_TYPE }), LIMIT),
  ],
  ['gzip', file(gzipSync(seeds.XML)), (bytes) => unpackReport(Content.of(bytes), LIMIT)],
  [
    'zip',
    file(Buffer.from(zipSync({ 'a.xml': Buffer.from(seeds.XML) }))),
    (bytes) => unpackReport(Content.of(bytes), LIMIT),
  ],
  ['sync files', file(seeds.SYNC_FILE), readSyncFile],
  ...Object.entries(seeds.REPORTS).map(([format, reports]) => [
    `${format} reports`,
    file(...reports),
    (bytes) => readReport(bytes, bytes.length % 2 ? format : undefined),
  ]),
  [
    'API documents',
    file(...seeds.API_DOCUMENTS),
    (bytes) => readDocument(bytes.toString(), { kind: 'domain', value: 'example.com', host: 'example.com' }),
  ],
  ['CVSS vectors', text(seeds.VECTOR), scoreVector],
  [
    'asset values',
    (random) => [
      text(...seeds.ASSET_VALUES)(random),
      random.pick([undefined, 'ip', 'domain', 'url', 'api', 'mobile']),
    ],
    ([given, kind]) => {
      const asset = parseAssetValue(given, kind);
      expect(parseAssetValue(asset.value, asset.kind).value).toBe(asset.value);
      return asset;
    },
  ],
  [
    'ranges',
    text(...seeds.RANGES),
    (given) => {
      looksLikeRange(given);
      const range = parseRange(given);
      expect(parseRange(rangeText(range))).toEqual(range);
      return range;
    },
  ],
  ['port lists', text('22, 80-90,443'), parsePorts],
  ['file paths', text('notes/é a\\b.txt'), canonicalPath],
  ['pasted scope', text(SCOPE_LIST), readScopeList, isPlain],
  ['Markdown', text(seeds.MARKDOWN), (markdown) => markdownHtml(parseMarkdown(markdown))],
  [
    'pictures',
    file(...seeds.PICTURES),
    (bytes) => {
      const picture = readPicture(bytes);
      const isDecoded = picture?.mediaType === 'image/webp' && picture.width * picture.height < 100_000;
      return isDecoded ? webpToPng(picture.bytes) : picture;
    },
  ],
  ['Word templates', seeds.mutatedTemplate, async (bytes) => readTemplate(await unpackTemplate(bytes))],
];

// A test's own time limit cannot end an endless loop, but a script's can.
const script = new Script('run()');
const context = createContext({});

test.each(parsers.map(([name, make, read, refuses = isRefusal]) => ({ name, make, read, refuses })))(
  'mutated input gives a result or a refusal: $name',
  async ({ name, make, read, refuses }) => {
    const accepted = await runTrials(name, name === 'Word templates' ? 30 : 100, make, async (input) => {
      context.run = () => read(input);
      try {
        return await script.runInContext(context, { timeout: HANG_MS });
      } catch (error) {
        if (error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || !refuses(error)) throw error;
        return false;
      }
    });
    expect(accepted, 'no input got past the first check').toBeGreaterThan(0);
  },
);
