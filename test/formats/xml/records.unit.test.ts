import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../lib/core/refusal.ts';
import { TextWindow } from '../../../lib/formats/text/window.ts';
import { textOf } from '../../../lib/formats/xml/element.ts';
import { XmlRecords } from '../../../lib/formats/xml/records.ts';

const TOLERANT = { cutOff: true, forbiddenCharacters: true, appended: true };
const HEAD = '<?xml version="1.0"?>\n<!DOCTYPE r [<!ELEMENT r ANY>]>\n<r v="1&amp;">';
const ITEMS = [
  '\n<item a="x>y" b=\'&#45;\'>one &amp; <script id="s">two</script></item>',
  '\n<!-- c --><?p q?><other><item>not this</item></other><item><![CDATA[<three>]]></item >',
  '\n<item/>',
];
const DOCUMENT = `${HEAD}${ITEMS.join('')}\n</r>`;
const TEXTS = ['one & two', '<three>', ''];

const open = (text, tolerance?) => XmlRecords.open(new TextWindow(text), tolerance);

async function read(text, tolerance) {
  const records = await open(text, tolerance);
  const texts = [];
  for await (const { element } of records.at('r/item')) texts.push(textOf(element));
  return { texts, cutLines: records.cutLines };
}

const completeAt = (length) =>
  TEXTS.filter((_, index) => HEAD.length + ITEMS.slice(0, index + 1).join('').length <= length);

test('gives the root before reading further, and records before a later fault', async () => {
  const records = await open(`${HEAD}${ITEMS[0]}<b></c>`);
  expect(records.root).toEqual({ name: 'r', attributes: new Map([['v', '1&']]), line: 3 });
  const items = records.at('r/item');
  expect((await items.next()).value.element.line).toBe(4);
  await expect(items.next()).rejects.toThrow('does not match');
});

test('follows several paths, with the ancestors of each record', async () => {
  const records = await open('<r><h n="1"><i/><cm:p/></h><h n="2"/><h n="3"><x><i/></x><i/></h></r>');
  const found = [];
  for await (const { element, ancestors } of records.at('r/h/i', 'r/h/cm:p'))
    found.push(`${ancestors[1].attributes.get('n')} ${element.name}`);
  expect(found).toEqual(['1 i', '1 cm:p', '3 i']);
});

test('tolerates nothing unless asked', async () => {
  expect(await read(DOCUMENT)).toEqual({ texts: TEXTS, cutLines: [] });
  await expect(read(DOCUMENT.slice(0, -1))).rejects.toThrow('stops short');
  await expect(read(DOCUMENT + DOCUMENT)).rejects.toThrow('may only open a document');
  await expect(read('<r>\0</r>')).rejects.toThrow('U+0000');
});

test('replaces forbidden characters and references to them', async () => {
  const xml = '<r a="\0&#1;"><item>\0&#0;&#xFFFF;\uDC00<![CDATA[\x1b]]>😀</item></r>';
  expect((await open(xml, TOLERANT)).root.attributes.get('a')).toBe('\uFFFD\uFFFD');
  expect((await read(xml, TOLERANT)).texts).toEqual([`${'\uFFFD'.repeat(5)}😀`]);
});

test('a cut at any position gives exactly the complete records', async () => {
  for (let length = 0; length < DOCUMENT.length; length++) {
    const reading = read(DOCUMENT.slice(0, length), { cutOff: true });
    if (length < HEAD.length) await expect(reading).rejects.toBeInstanceOf(Refusal);
    else expect(await reading).toEqual({ texts: completeAt(length), cutLines: [expect.any(Number)] });
  }
});

test('a document appended after a cut in any tag or text is read too', async () => {
  for (let length = HEAD.length; length <= HEAD.length + ITEMS[0].length; length++) {
    expect(await read(DOCUMENT.slice(0, length) + DOCUMENT, TOLERANT)).toEqual({
      texts: [...completeAt(length), ...TEXTS],
      cutLines: [expect.any(Number)],
    });
  }
});

test('a fault is not mistaken for a cut', async () => {
  await expect(read('<r><item a=1>', TOLERANT)).rejects.toThrow('expected name="value"');
  await expect(read('<r/><other/>', TOLERANT)).rejects.toThrow('second root');
});

test('damage anywhere gives records or a refusal', async () => {
  const edit = fc.tuple(
    fc.nat(DOCUMENT.length),
    fc.nat(6),
    fc.constantFrom(...'<>/"&!?]\0', '', '<r>', HEAD),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
      let text = DOCUMENT;
      for (const [at, removed, added] of edits) text = text.slice(0, at) + added + text.slice(at + removed);
      const result = await read(text, TOLERANT).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(Refusal);
      else expect(result.texts.join()).not.toContain('\0');
    }),
    { seed: 1, numRuns: 1000 },
  );
});
