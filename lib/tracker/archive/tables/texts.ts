import { md5 } from '@noble/hashes/legacy.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { type FieldHolder, fieldName, type GivenValues } from '../../fields/schemas.ts';
import { MARKDOWN_FIELDS } from '../../vocabularies.ts';
import { prose, type Renumbering, type Row } from './definition.ts';

export const fieldValues = z.record(fieldName, z.union([prose, z.number()]));

export function withFields(holder: FieldHolder, values: GivenValues, to: Renumbering): GivenValues {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      to.field(holder, name),
      typeof value === 'string' ? to.markdown(value) : value,
    ]),
  );
}

/** A finding, a version of one or a change to one, with its pictures and custom fields as they are here. */
export function withWriteUp(writeUp: Row & { fields?: GivenValues }, to: Renumbering): Row {
  const renumbered = { ...writeUp };
  for (const field of MARKDOWN_FIELDS) {
    const text = writeUp[field];
    if (typeof text === 'string') renumbered[field] = to.markdown(text);
  }
  if (writeUp.fields) renumbered.fields = withFields('finding', writeUp.fields, to);
  return renumbered;
}

/** A digest that stood for the text must stand for it with its new ids too. */
export function digestFor(text: string | null, digest: string | null, to: Renumbering): string | null {
  const digestOf = (content: string): string => bytesToHex(md5(utf8ToBytes(content)));
  return text !== null && digest !== null && digest === digestOf(text) ? digestOf(to.markdown(text)) : digest;
}
