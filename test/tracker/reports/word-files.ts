import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect } from 'vitest';
import { parseXml } from '../../../lib/formats/xml/document.ts';
import { newPentest, uploadForm } from '../../support/tracker.ts';

const BODY = 'word/document.xml';
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

export const partsOf = (bytes) =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([path, content]) => [path, strFromU8(content)]));
export const zipOf = (parts) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([path, content]) => [path, strToU8(content)])));
export const wordsOf = (xml) => xml.replace(/<[^>]+>/g, '');
export const paragraphOf = (...runs) =>
  `<w:p>${runs.map((text) => `<w:r><w:t>${text}</w:t></w:r>`).join('')}</w:p>`;

export const captures = (xml, pattern) => [...xml.matchAll(pattern)].map(([, value]) => value);

/** Downloads the report, and checks that all its references lead somewhere. */
export async function soundReportOf(owner, pentest) {
  const reply = await owner.send('GET', `${pentest.path}/report.docx`);
  expect(reply.status, reply.body?.error).toBe(200);
  const parts = partsOf(reply.bytes);
  for (const [path, content] of Object.entries(parts)) {
    if (/\.(xml|rels)$/.test(path)) parseXml(content);
    else expect(parts['[Content_Types].xml']).toContain(`PartName="/${path}"`);
  }
  for (const [use, definitions, definition] of [
    [/r:(?:id|embed)="(.*?)"/g, 'word/_rels/document.xml.rels', / Id="(.*?)"/g],
    [/Style w:val="(.*?)"/g, 'word/styles.xml', /styleId="(.*?)"/g],
    [/numId w:val="(.*?)"/g, 'word/numbering.xml', /w:numId="(.*?)"/g],
    [/w:anchor="(.*?)"/g, BODY, /w:name="(.*?)"/g],
    [/bookmarkEnd w:id="(.*?)"/g, BODY, /bookmarkStart w:id="(.*?)"/g],
    [/bookmarkStart w:id="(.*?)"/g, BODY, /bookmarkEnd w:id="(.*?)"/g],
    [/docPr id="(.*?)"/g, BODY, /docPr id="(.*?)"/g],
  ]) {
    const defined = captures(parts[definitions], definition);
    expect(new Set(defined).size).toBe(defined.length);
    expect(defined).toEqual(expect.arrayContaining(captures(parts[BODY], use)));
  }
  expect(parts['word/numbering.xml']).not.toMatch(/<w:num .*<w:abstractNum /s);
  return parts;
}

/** An engagement with no dates, whose findings hold what breaks documents. */
export async function awkwardEngagement(owner) {
  const pentest = await newPentest(owner, { name: 'R&D <{{code}}> $& portal' });
  const description = [
    'Bell \u0007 escape \u001b[0m {{title}} </w:t>',
    '1. alpha\n2. beta\n   - nested',
    'Between',
    '1. gamma',
    '[advisory](https://example.com/?a=1&b=2)',
    '| Name | Value |\n| - | - |\n| cell | **bold** |',
    `\`\`\`\n${'A'.repeat(20_000)}\n\tindented\n\`\`\``,
  ].join('\n\n');
  const { id } = await owner.post(`${pentest.path}/findings`, {
    title: 'Injection',
    severity: 'high',
    status: 'open',
    description,
  });
  await owner.post(`${pentest.path}/findings`, { title: 'Bare finding', status: 'open' });
  for (const [content, name] of [
    [PIXEL, 'a.png'],
    [PIXEL, 'b.png'],
    [PIXEL.subarray(0, 12), 'broken.png'],
  ])
    await owner.post(`/findings/${id}/attachments`, uploadForm(content, name));
  return pentest;
}
