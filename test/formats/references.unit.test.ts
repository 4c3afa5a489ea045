import { expect, test } from 'vitest';
import { parseMarkdown } from '../../lib/formats/markdown/parse.ts';
import {
  isOwnCaption,
  newReference,
  withCaption,
  withoutReferences,
} from '../../lib/formats/markdown/references.ts';

test.each([
  ['one\n![shot](attachment:7)\ntwo', 'one\ntwo'],
  ['see ![a [b] \\] c](<attachment:7> "title"), twice ![](attachment:7)', 'see , twice '],
  ['![other](attachment:70) [link](https://example.com/) attachment:7', undefined],
])('references go from %j', (text, left = text) => {
  expect(withoutReferences(text, 7)).toBe(left);
});

test.each(['image.png', 'a_b [1].png', '_x_ *y* `z` $&.PNG', 'экран'])(
  'the name %j is no caption',
  (name) => {
    const [{ children }] = parseMarkdown(newReference({ id: 7, name })) as [
      { children: { caption: string }[] },
    ];
    expect(children).toEqual([{ type: 'attachment', id: 7, caption: name.replace(/\.png$/i, '') }]);
    expect(isOwnCaption(children[0].caption, name)).toBe(false);
  },
);

test('a new caption replaces only those that would hide it, and stays text', () => {
  const text = '![image](attachment:7) ![Old](attachment:7) ![Old](attachment:8)';
  expect(withCaption(text, { id: 7, name: 'image.png' }, 'A ] $& b')).toBe(
    '![image](attachment:7) ![A \\] $\\& b](attachment:7) ![Old](attachment:8)',
  );
});
