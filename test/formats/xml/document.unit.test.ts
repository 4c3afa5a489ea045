import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeTextLeniently } from '../../../lib/formats/text/encoding.ts';
import { escapeAttribute, escapeText } from '../../../lib/formats/xml/characters.ts';
import { detachContent, isXmlContent } from '../../../lib/formats/xml/content.ts';
import { decodeXml, encodingOfXml } from '../../../lib/formats/xml/decode.ts';
import { parseXml } from '../../../lib/formats/xml/document.ts';
import { childNamed, childrenNamed, textOf } from '../../../lib/formats/xml/element.ts';
import * as limits from '../../../lib/formats/xml/limits.ts';

const plain = (node) =>
  typeof node === 'string'
    ? node
    : { name: node.name, attributes: [...node.attributes], children: node.children.map(plain) };
const nested = (depth) => '<a>'.repeat(depth) + '</a>'.repeat(depth);
const attributes = (count) => Array.from({ length: count }, (_, index) => ` a${index}=""`).join('');

describe('refusals', () => {
  test.each([
    ['', 'no root element'],
    ['plain text', 'text outside the root'],
    ['<a/>text', 'text outside the root'],
    ['<a/><a/>', 'second root'],
    ['<host></hostname>', '"hostname" does not match "host"'],
    ['<a/></a>', 'has no start tag'],
    ['<nmaprun><a/><script id="x">cut', 'stops short inside "script"'],
    ['<a b="1" b="2"/>', '"b" is repeated'],
    ['<a b=1/>', 'expected name="value"'],
    ['<a b="1"c="2"/>', 'expected name="value"'],
    ['<a b="<"/>', 'holds "<"'],
    ['<a>1 < 2</a>', '"<" starts no tag'],
    ['<a>R&D</a>', '"&" starts no reference'],
    ['<a b="&nbsp;"/>', '"&" starts no reference'],
    ['<a>&#0;</a>', 'not allowed'],
    ['<a>&#xD800;</a>', 'not allowed'],
    ['<a>&#x110000;</a>', 'not allowed'],
    ['<a>\0</a>', 'U+0000'],
    ['<a>\uD800</a>', 'U+D800'],
    ['<a>]]></a>', '"]]>"'],
    ['<a><!-- a -- b --></a>', 'may not hold "--"'],
    ['<![CDATA[x]]><a/>', '"<!" starts nothing'],
    ['<a><?xml version="1.0"?></a>', 'may only open a document'],
    ['<?xml encoding="UTF-8"?><a/>', 'declaration is malformed'],
    ['<a/><!DOCTYPE a>', 'before the root'],
    ['<!DOCTYPE a [<!ENTITY x "y">]><a/>', 'ENTITY declarations'],
    ['<!DOCTYPE a [%x;]><a/>', 'ENTITY declarations'],
    ['<p:a/>', '"p" is not declared'],
    ['<a><b xmlns:p="u"/><c p:d=""/></a>', '"p" is not declared'],
    ['<a xmlns:p=""/>', 'cannot stand for'],
    ['<a:b:c/>', 'prefix:name'],
    ['<a xmlns:p="u" xmlns:q="u" p:b="" q:b=""/>', 'repeated under another prefix'],
  ])('%j', (xml, cause) => {
    expect(() => parseXml(xml)).toThrow(
      expect.objectContaining({ code: 'invalid', message: expect.stringContaining(cause) }),
    );
  });

  test.each(['\n', '\r\n', '\r'])('gives the line and column when lines end in %j', (end) => {
    expect(() => parseXml(`<a>${end}${end}  <b></c></a>`)).toThrow('line 3, column 6');
  });

  test('accepts what is at a limit', () => {
    expect(parseXml(nested(limits.MAX_DEPTH)).name).toBe('a');
    expect(parseXml(`<a${attributes(limits.MAX_ATTRIBUTES)}/>`).attributes.size).toBe(limits.MAX_ATTRIBUTES);
  });

  test.each([
    [limits.MAX_DEPTH, (over) => nested(over)],
    [limits.MAX_ATTRIBUTES, (over) => `<a${attributes(over)}/>`],
    [limits.MAX_NAME_LENGTH, (over) => `<${'a'.repeat(over)}/>`],
    [limits.MAX_DOCTYPE_LENGTH, (over) => `<!DOCTYPE a [${' '.repeat(over)}]><a/>`],
    [limits.MAX_TREE_NODES, (over) => `<a>${'<?b?>'.repeat(over)}</a>`],
    [limits.MAX_TREE_LENGTH, (over) => `<a>${'x'.repeat(over)}</a>`],
  ])('names the limit of %i when it is passed', (limit, make) => {
    expect(() => parseXml(make(limit + 1))).toThrow(` ${limit} `);
  });
});

describe('trees', () => {
  test.each(['script', 'style', 'link', 'br'])('<%s> is an element like any other', (name) => {
    const root = parseXml(`<${name} q='"'><b>x</b><${name}/></${name} >`);
    expect(root.attributes.get('q')).toBe('"');
    expect(root.children.map((child) => child.name)).toEqual(['b', name]);
  });

  test.each([
    ['<a> x </a>', ' x '],
    ['<a>&amp;lt; &#x1F600;&#65;</a>', '&lt; 😀A'],
    ['<a>&amp;<![CDATA[&amp; <b> ]]]]>&gt;</a>', '&&amp; <b> ]]>'],
    ['<a>1\r\n2\r3&#13;<![CDATA[\r\n]]></a>', '1\n2\n3\r\n'],
    ['<a>1\r<!-->x-->\n<?p a="?>2</a>', '1\n\n2'],
  ])('the text of %j', (xml, text) => {
    expect(parseXml(xml).children).toEqual([text]);
  });

  test('normalises white space in attributes, except references', () => {
    expect(parseXml('<a b="1\r\n2\t3&#10;4>"/>').attributes.get('b')).toBe('1 2 3\n4>');
  });

  test('skips a prolog with a harmless DTD', () => {
    const prolog = `\uFEFF\n<!-- licence --><?xml version="1.0"?><!DOCTYPE a SYSTEM "a.dtd" [
      <!ELEMENT a (#PCDATA)> <!-- <!ENTITY ]> --> <!ATTLIST a b CDATA "]>"> ]>`;
    expect(plain(parseXml(`${prolog}<a/>`))).toEqual({ name: 'a', attributes: [], children: [] });
  });

  test('reads a tag with megabytes of spaces', () => {
    expect(parseXml(`<a${' '.repeat(20_000_000)}b="☃"/>`).attributes.get('b')).toBe('☃');
  });

  test('resolves namespaces', () => {
    const root = parseXml(
      '<p:a xmlns:p="one" xmlns="two">\n<b>1</b><p:b xmlns:p="three">2</p:b><p:b/><b xmlns=""/></p:a>',
    );
    expect(root).toMatchObject({ name: 'a', namespace: 'one', line: 1 });
    expect(childrenNamed(root, 'b').map((b) => b.namespace)).toEqual(['two', 'three', 'one', '']);
    expect(childNamed(root, 'b', 'three')).toMatchObject({ line: 2, children: ['2'] });
    expect(textOf(root)).toBe('\n12');
  });

  test('writing replaces what XML forbids', () => {
    expect(escapeText('a\x03\uD800 <x> & 😀')).toBe('a\uFFFD\uFFFD &lt;x&gt; &amp; 😀');
    expect(escapeAttribute('\0"\n')).toBe('\uFFFD&quot;&#10;');
  });

  test('a written tree reads back the same', () => {
    const name = fc.constantFrom(
      'a',
      'script',
      'style',
      'link',
      '_x',
      'é',
      '__proto__',
      'constructor',
      'x-1.',
    );
    const unit = fc.constantFrom(...'a &<>"\'\t\r\n]-;#/?é😀', '&amp;', ']]>');
    const text = fc.string({ unit, minLength: 1 });
    const { element } = fc.letrec((tie) => ({
      element: fc.record({
        name,
        attributes: fc.uniqueArray(fc.tuple(name, text), { selector: ([key]) => key, maxLength: 3 }),
        children: fc
          .array(fc.oneof({ maxDepth: 4 }, text, tie('element')), { maxLength: 4 })
          .map((all) =>
            all.filter((child, at) => typeof child !== 'string' || typeof all[at - 1] !== 'string'),
          ),
      }),
    }));
    const write = (node) => {
      if (typeof node === 'string') return escapeText(node);
      const written = node.attributes.map(([key, value]) => ` ${key}='${escapeAttribute(value)}'`).join('');
      return `<${node.name}${written}>${node.children.map(write).join('')}</${node.name}>`;
    };
    fc.assert(
      fc.property(element, (tree) => {
        expect(plain(parseXml(write(tree)))).toEqual(tree);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('verbatim content', () => {
  const contentOf = (source) => {
    const xml = `<t:m xmlns:t="taxii" xmlns:s="stix"><t:Content xmlns="d">${source}</t:Content><t:after/></t:m>`;
    const root = parseXml(xml, ({ namespace, name }) => namespace === 'taxii' && name === 'Content');
    expect(root.children[1]).toMatchObject({ name: 'after', namespace: 'taxii' });
    return root.children[0];
  };

  test('elements come back as written, and are not built', () => {
    const source = "<!-- c -->\r\n<s:p a='&#65;' ><![CDATA[&<]]><script/><Content/></s:p> ";
    const content = contentOf(source);
    expect(content).toMatchObject({ children: [], verbatim: { source, hasElements: true } });
    expect(Object.fromEntries(content.verbatim.scope.declarations())).toEqual({
      t: 'taxii',
      s: 'stix',
      '': 'd',
    });
  });

  test('text is still decoded', () => {
    expect(contentOf('&lt;a<![CDATA[>]]>')).toMatchObject({
      children: ['<a>'],
      verbatim: { hasElements: false },
    });
    expect(parseXml('<a/>', () => true).verbatim.source).toBe('');
  });

  test('it is still checked', () => {
    expect(() => contentOf('<x:p/>')).toThrow('"x" is not declared');
  });

  test('detaching adds the inherited declarations that are not overridden', () => {
    const { verbatim } = contentOf('<!--c--><s:p xmlns:t="own"><q/></s:p>');
    expect(detachContent(verbatim, 100).join('')).toBe(
      '<!--c--><s:p xmlns:s="stix" xmlns="d" xmlns:t="own"><q/></s:p>',
    );
    expect(() => detachContent(verbatim, 10)).toThrow('over 10 characters');
  });

  test.each([
    ['', true],
    ['text &amp; <a/><b xmlns:p="u"><p:c/></b><![CDATA[<]]>', true],
    ['R&D', false],
    ['<a>', false],
    ['</Content><Content>', false],
    ['<p:a/>', false],
    ['<?xml version="1.0"?><a/>', false],
    ['<!DOCTYPE a><a/>', false],
  ])('isXmlContent(%j) is %s', (text, expected) => {
    expect(isXmlContent(text)).toBe(expected);
  });
});

describe('decoding', () => {
  const declaring = (encoding, text) => `<?xml version="1.0" encoding="${encoding}"?><a>${text}</a>`;

  test.each([
    ['ISO-8859-1', Buffer.from(declaring('iso-8859-1', 'é'), 'latin1'), 'é'],
    ['windows-1252', Buffer.from(declaring('Windows-1252', '\x80\x93'), 'latin1'), '€“'],
    ['UTF-16 that declares UTF-8', Buffer.from(`\uFEFF${declaring('UTF-8', 'é')}`, 'utf16le'), 'é'],
    ['UTF-16 that declares ISO-8859-1', Buffer.from(`\uFEFF${declaring('ISO-8859-1', 'é')}`, 'utf16le'), 'é'],
    ['a UTF-8 mark before another declaration', Buffer.from(`\uFEFF${declaring('ISO-8859-1', 'é')}`), 'é'],
  ])('%s', (_, bytes, text) => {
    expect(textOf(parseXml(decodeXml(bytes, 'The body')))).toBe(text);
    expect(textOf(parseXml(decodeTextLeniently(bytes, encodingOfXml(bytes, 'The body'))))).toBe(text);
  });

  test('a stray byte is refused or replaced', () => {
    const bytes = Buffer.from('<a>\xff</a>', 'latin1');
    expect(() => decodeXml(bytes, 'The body')).toThrow('The body is not valid UTF-8');
    expect(decodeTextLeniently(bytes, encodingOfXml(bytes, 'The body'))).toBe('<a>\uFFFD</a>');
  });
});
