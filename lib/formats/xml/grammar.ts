// Patterns from the XML 1.0 grammar. Use the sticky ones through `Source.match`.
import { MAX_NAME_LENGTH } from './limits.ts';

const NAME_START =
  String.raw`:A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\u02FF\u0370-\u037D\u037F-\u1FFF\u200C\u200D\u2070-\u218F` +
  String.raw`\u2C00-\u2FEF\u3001-\uD7FF\uF900-\uFDCF\uFDF0-\uFFFD\uD800-\uDB7F\uDC00-\uDFFF`;
const NAME = String.raw`[${NAME_START}][${NAME_START}\-.0-9\xB7\u0300-\u036F\u203F\u2040]{0,${MAX_NAME_LENGTH - 1}}`;
const SPACE = String.raw`[ \t\r\n]`;
const EQUALS = `${SPACE}*=${SPACE}*`;
const LITERAL = `(?:"[^"]*"|'[^']*')`;

/** Without the `u` flag, under which a long run of spaces overflows the stack. */
function sticky(pattern: string): RegExp {
  return new RegExp(pattern, 'y');
}

function setting(name: string, value: string): string {
  return `${SPACE}+${name}${EQUALS}(?:"${value}"|'${value}')`;
}

export const SPACES = sticky(`${SPACE}*`);
export const NAME_HERE = sticky(NAME);
/** Ends at the opening quote. */
export const ATTRIBUTE_START = sticky(`${SPACE}+(${NAME})${EQUALS}["']`);
export const TAG_END = sticky(`${SPACE}*/?>`);
export const END_TAG = sticky(`</(${NAME})${SPACE}*>`);
export const INSTRUCTION_START = sticky(String.raw`<\?(?![^ \t\r\n?:]*:)(${NAME})(?:${SPACE}|\?>)`);

export const DECLARATION_START = sticky(String.raw`\uFEFF?<\?xml${SPACE}`);
export const DECLARATION = sticky(
  String.raw`<\?xml${setting('version', String.raw`1\.[0-9]+`)}` +
    `(?:${setting('encoding', '[A-Za-z][A-Za-z0-9._-]*')})?` +
    String.raw`(?:${setting('standalone', '(?:yes|no)')})?${SPACE}*\?>`,
);

const EXTERNAL_ID = `${SPACE}+(?:SYSTEM|PUBLIC${SPACE}+${LITERAL})${SPACE}+${LITERAL}`;
const HARMLESS_DTD_PART = String.raw`${SPACE}+|<!--[^]*?-->|<\?[^]*?\?>|<!(?:ELEMENT|ATTLIST|NOTATION)${SPACE}(?:[^<>"'%]|${LITERAL})*>`;
/** Matches as far as the DOCTYPE is valid, and captures its end only if all of it is. It is not sticky. */
export const DOCTYPE = new RegExp(
  `^<!DOCTYPE${SPACE}+${NAME}(?:${EXTERNAL_ID})?${SPACE}*` +
    String.raw`(?:(>)|\[(?:${HARMLESS_DTD_PART})*(\]${SPACE}*>)?)?`,
);
