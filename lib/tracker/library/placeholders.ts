// Fills a write-up's placeholders for the engagement that uses it. The panel runs this too.
// A `[host]` or `[finding]` could be any of several, so those stay for a person, and the report's checks name them.
import type { CustomField } from '../fields/schemas.ts';
import { withTexts } from '../fields/values.ts';
import { escapeInline, escapeStart } from '../imports/read/results/markdown.ts';
import type { Pentest } from '../operations/pentest.ts';
import { MARKDOWN_FIELDS } from '../vocabularies.ts';
import type { WriteUp } from './schemas.ts';

type Names = Pick<Pentest, 'client' | 'name'>;

/** A name's spelling inside a URL is not known, and `[client](...)` is a link. */
const PLACEHOLDER = /:\/\/\S*|\[(client|engagement)\](?!\()/gi;
const FENCE = /^[\s>]*(`{3,}(?=[^`]*$)|~{3,})/;
/** As in MySQL's configuration. */
const SECTION_HEADING = /^\s*\[\w+\]\s*$/;

function filled(
  text: string,
  { client, name }: Names,
  spell = (value: string, _at: number) => value,
): string {
  return text.replace(PLACEHOLDER, (whole, kind: string | undefined, at: number) => {
    const value = kind && (kind.toLowerCase() === 'client' ? client : name)?.replace(/\s+/g, ' ').trim();
    return value ? spell(value, at) : whole;
  });
}

function filledProse(line: string, names: Names): string {
  const parts = line.split(/(`[^`]+`)/).map((part, index) => {
    if (index % 2) return filled(part, names);
    return filled(part, names, (value, at) =>
      index + at ? escapeInline(value) : escapeStart(escapeInline(value)),
    );
  });
  return parts.join('');
}

function filledMarkdown(markdown: string, names: Names): string {
  let fence: string | undefined;
  const lines = markdown.split('\n').map((line) => {
    const mark = FENCE.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) {
      fence = fence ? undefined : mark;
      return line;
    }
    if (!fence) return filledProse(line, names);
    return SECTION_HEADING.test(line) ? line : filled(line, names);
  });
  return lines.join('\n');
}

/** `custom` is the definitions of findings' custom fields. A choice must stay one of its choices. */
export function withNames<Entry extends WriteUp>(entry: Entry, names: Names, custom: CustomField[]): Entry {
  const fields = withTexts(entry.fields, (text, field) => {
    const type = custom.find(({ name }) => name === field)?.type;
    if (type === 'markdown') return filledMarkdown(text, names);
    return type === 'text' ? filled(text, names) : text;
  });
  const texts = MARKDOWN_FIELDS.map((field) => [field, entry[field] && filledMarkdown(entry[field], names)]);
  return { ...entry, ...Object.fromEntries(texts), title: filled(entry.title, names), fields };
}
