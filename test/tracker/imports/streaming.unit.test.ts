import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test, vi } from 'vitest';
import { Content, openingOf } from '../../../lib/core/content.ts';
import { TextWindow } from '../../../lib/formats/text/window.ts';
import { XmlRecords } from '../../../lib/formats/xml/records.ts';
import { readUpload } from '../../../lib/http/multipart.ts';
import { CsvRows, findHeader } from '../../../lib/tracker/imports/read/csv.ts';
import { readReport } from '../../../lib/tracker/imports/read/formats.ts';
import { jsonRecords } from '../../../lib/tracker/imports/read/json-records.ts';
import { ReportMemory } from '../../../lib/tracker/imports/read/memory.ts';
import { textLines } from '../../../lib/tracker/imports/read/text-lines.ts';
import { unpack } from '../../../lib/tracker/imports/read/unpacking.ts';
import { unwrap } from '../../../lib/tracker/imports/read/wrapped.ts';
import { Warnings } from '../../../lib/tracker/imports/scanner-report.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { uploadForm } from '../../support/tracker.ts';

const MiB = 1024 * 1024;
const digestOf = (bytes) => createHash('sha256').update(bytes).digest('hex');
const hostAt = (at) => nmapHost({ address: `10.0.${at >> 8}.${at & 255}`, ports: [nmapPort(80)] });

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

function* cut(whole, size) {
  for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size);
}

describe('a text in pieces reads as it does whole, wherever it is cut off or damaged', () => {
  const HEADER = 'id,text\r\n';
  const readers = {
    async xml(window) {
      const records = await XmlRecords.open(window, {
        cutOff: true,
        forbiddenCharacters: true,
        appended: true,
      });
      records.skipDamaged('h');
      return [await all(records.at('r/h')), records.cutLines, records.faults.map(({ message }) => message)];
    },
    json: (window, warnings) => all(jsonRecords(window, warnings)),
    lines: (window) => all(textLines(window)),
    async csv(window, warnings) {
      while (window.text.length < HEADER.length && !window.isLast) await window.slide(0);
      const header = findHeader(HEADER, (has) => has('id'));
      const rows = new CsvRows(window, header);
      const read = await all(rows.read(warnings, 'id', (cell) => cell('id')));
      return [read.map(({ cell, line }) => [line, cell('text')]), rows.cutLines];
    },
  };
  const run = `<?xml version="1.0"?>\r\n<r a='>'>\r\n<h n="1">a &amp; b<!-- <h> --><i/><![CDATA[<&>]]></h>\r<?p <?>\n<h><script>é</script></h></r>\r\n`;

  test.each([
    ['xml', '', run + run],
    [
      'json',
      '',
      '[{"a":"x\\"\\\\"},\r\n{\n"b":[\n{}]}]\n[INF] log\n// note\n{"c":\n{"d":"\\ud83d\\ude00"}\n',
    ],
    ['lines', '', '  one \r\n\n# note\ntwo\0\n   \nthree'],
    ['csv', HEADER, '1,"a\r\nb"\r\n2,"c""d"\r3,e\n,\n4,f'],
  ])('%s', async (format, start, body) => {
    async function outcome(source) {
      const warnings = new Warnings();
      const read = await readers[format](new TextWindow(source), warnings).catch(String);
      return JSON.stringify([read, warnings.list()], (_, value) =>
        value instanceof Map ? [...value] : value,
      );
    }
    expect(await outcome(start + body)).not.toMatch(/Refusal|Error/);
    for (let at = 0; at <= body.length; at++)
      for (const text of [body.slice(0, at), body.slice(0, at) + body.slice(at + 1)])
        for (const size of [1, 23]) {
          const pieces = (async function* () {
            yield* cut(start + text, size);
          })();
          expect(await outcome(pieces), text).toBe(await outcome(start + text));
        }
  });
});

test('a long report is the same plain, gzipped, zipped and wrapped in JSON', async () => {
  const hosts = Array.from({ length: 3000 }, (_, at) => `${hostAt(at)}<!-- 😀 \\ ${'x'.repeat(200)} -->\n`);
  const text = nmapReport(...hosts, ' '.repeat(3 * MiB), '<host/>');
  const bytes = Buffer.from(text);
  const { report } = await readReport(bytes, undefined);
  expect(report.hosts).toHaveLength(3000);
  const line = text.slice(0, text.indexOf('<host/>')).split('\n').length;
  expect(report.warnings).toEqual([`Line ${line}: skipped a host that has no IP address`]);

  for (const packed of [gzipSync(bytes), zipSync({ 'scan.xml': bytes })]) {
    const unpacked = await unpack(Content.of(packed), { bytes: bytes.length });
    expect((await readReport(unpacked, undefined)).report).toEqual(report);
  }
  const json = JSON.stringify({ name: 'a', content: text, format: 'nmap' }).replaceAll(
    '😀',
    '\\ud83d\\ude00',
  );
  const wrapped = await unwrap({ read: () => cut(Buffer.from(json), 1009) }, undefined);
  expect(wrapped.fields).toEqual({ name: 'a', content: '', format: 'nmap' });
  expect(digestOf(await openingOf(wrapped.report, 2 * bytes.length))).toBe(digestOf(bytes));
  expect(await unwrap(Content.of(Buffer.from(json.slice(0, -30))), undefined)).toBeUndefined();
});

test('gzip is unpacked no further ahead than its reader', async () => {
  const packed = gzipSync(Buffer.alloc(64 * MiB, 'abcdefg'));
  let taken = 0;
  function* read(start, end) {
    for (const chunk of cut(packed.subarray(start, end), 1024)) {
      taken += chunk.length;
      yield chunk;
    }
  }
  const stop = () => new Promise((_, refuse) => setTimeout(() => refuse(new Error('stopped')), 200));
  await expect(unpack(new Content({ read }, packed.length), { bytes: Infinity }, stop)).rejects.toThrow(
    'stopped',
  );
  expect(taken).toBeLessThan(packed.length / 2);
});

test('a report with many results waits its turn, and one with too many for the heap is refused', async () => {
  const reportOf = (count) =>
    Buffer.from(nmapReport(...Array.from({ length: count }, (_, at) => hostAt(at))));
  const wait = vi.fn();
  await readReport(reportOf(10), undefined, undefined, new ReportMemory(4 * MiB, wait));
  expect(wait).not.toHaveBeenCalled();
  await expect(
    readReport(reportOf(9000), undefined, undefined, new ReportMemory(4 * MiB, wait)),
  ).rejects.toMatchObject({
    status: 413,
    message: expect.stringContaining('more than 2 MiB'),
  });
  expect(wait).toHaveBeenCalled();
});

describe('a large form', () => {
  const content = Buffer.alloc(2 * MiB, '\r\n--\r\n\r\n\xff', 'latin1');
  const read = (body) =>
    readUpload(new Request('http://localhost/', { method: 'POST', body }), { bytes: 8 * MiB });

  test('gives its file and the fields on either side', async () => {
    const form = new FormData();
    form.set('dir', 'a');
    form.set('file', new File([content], 'größe.bin', { type: 'image/png' }));
    form.set('caption', 'b');
    const { file, fields } = await read(form);
    expect([file.name, file.type, fields]).toEqual(['größe.bin', 'image/png', { dir: 'a', caption: 'b' }]);
    expect(digestOf(await file.bytes())).toBe(digestOf(content));
  });

  test('is refused if it is cut short, or if another field is large', async () => {
    const whole = new Response(uploadForm(content, 'a'));
    const type = whole.headers.get('Content-Type');
    const init = {
      method: 'POST',
      body: (await whole.arrayBuffer()).slice(0, -200),
      headers: { 'Content-Type': type },
    };
    await expect(readUpload(new Request('http://localhost/', init), { bytes: 8 * MiB })).rejects.toThrow(
      'not valid',
    );
    for (const file of ['small', content])
      await expect(read(uploadForm(file, 'a', { caption: 'x'.repeat(3 * MiB) }))).rejects.toMatchObject({
        status: 413,
      });
  });
});
