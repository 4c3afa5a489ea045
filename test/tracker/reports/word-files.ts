import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { newPentest, uploadForm } from '../../support/tracker.ts';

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
