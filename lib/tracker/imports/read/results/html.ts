import { decodeHTMLStrict } from 'entities/decode';
import { MAX_PROSE_LENGTH } from './markdown.ts';

/** Tags are most of what is dropped, so this much HTML gives all the text that is kept. */
const MAX_HTML_LENGTH = 10 * MAX_PROSE_LENGTH;

const BLOCK_TAG = /^(?:p|div|ul|ol|table|pre|blockquote|h[1-6])$/;
const INLINE_TAG = /^(?:b|i|u|em|strong|code|span|font|sup|sub|wbr|thead|tbody|li|tr|td|th)$/;
const TAG_OR_ENTITY = /<(\/?)([a-z][a-z\d]*)([\s/][^<>]*)?>|&#?\w+;/gi;

/** The text of the simple HTML in which scanners describe a rule. Any other tag is part of the text. */
export function htmlToText(html: string | undefined): string {
  let link = '';
  function replaceTag(closes: boolean, name: string, attributes: string): string | undefined {
    if (name === 'a') {
      const ending = closes && link ? ` (${link})` : '';
      link = decodeHTMLStrict(/\shref\s*=\s*["']?([^\s"']*)/i.exec(attributes)?.[1] ?? '');
      return ending;
    }
    if (BLOCK_TAG.test(name)) return '\n\n';
    if (name === 'br' || (name === 'tr' && !closes)) return '\n';
    if (name === 'li' && !closes) return '\n- ';
    if (name === 'td' || name === 'th') return ' ';
    return INLINE_TAG.test(name) ? '' : undefined;
  }
  // In one pass, so that an escaped tag is never read as a tag.
  return (html ?? '')
    .slice(0, MAX_HTML_LENGTH)
    .replace(TAG_OR_ENTITY, (written, slash: string, name?: string, attributes = '') =>
      name
        ? (replaceTag(slash === '/', name.toLowerCase(), attributes) ?? written)
        : decodeHTMLStrict(written),
    );
}

/** For text that is not HTML but was pasted from it. ASCII entities such as `&lt;` stay, since advice on escaping quotes them. */
export function decodeLetters(text: string): string {
  return text.slice(0, MAX_HTML_LENGTH).replace(/&#?\w+;/g, (written) => {
    const decoded = decodeHTMLStrict(written);
    return decoded > '\x7f' ? decoded : written;
  });
}
