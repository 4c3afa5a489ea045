import { asObject, asText, isJsonObject } from '../../../formats/json/object.ts';
import { escapeAttribute, escapeText } from '../../../formats/xml/characters.ts';
import type { References } from './references.ts';
import type { ReadingState } from './shared.ts';

interface Source {
  refs: References;
  reading: ReadingState;
}

function nameOf({ prefix, name }: Record<string, unknown>, standard: string): string {
  return [asText(prefix), asText(name) ?? standard].filter(Boolean).join(':');
}

function elementOf(standardName: string, value: unknown, given: unknown, source: Source): string {
  const schema = source.refs.resolve(given);
  const xml = asObject(schema.xml);
  const name = nameOf(xml, standardName);
  const items = (list: unknown[], itemName: string): string =>
    list.map((item) => elementOf(itemName, item, schema.items, source)).join('');
  if (Array.isArray(value) && xml.wrapped !== true) return items(value, standardName);

  const attributes: [name: string, value: unknown][] = [];
  if (xml.namespace) attributes.push([xml.prefix ? `xmlns:${asText(xml.prefix)}` : 'xmlns', xml.namespace]);
  let content = Array.isArray(value) ? items(value, name) : escapeText(asText(value) ?? '');
  for (const [field, child] of isJsonObject(value) ? Object.entries(value) : []) {
    const property = asObject(schema.properties)[field];
    const own = asObject(source.refs.resolve(property).xml);
    if (own.attribute === true) attributes.push([nameOf(own, field), child]);
    else content += elementOf(field, child, property, source);
  }
  const written = attributes
    .map(([key, text]) => ` ${key}="${escapeAttribute(asText(text) ?? '')}"`)
    .join('');
  source.reading.spend(2 * name.length + written.length);
  return `<${name}${written}>${content}</${name}>`;
}

/** An example as XML, following the `xml` hints of its schema. The root is named after the schema. */
export function xmlExample(example: unknown, schema: unknown, source: Source): string {
  const root = asText(asObject(schema).$ref)?.split('/').at(-1) ?? 'root';
  const resolved = source.refs.resolve(schema);
  // A document has one root, so a list at the top is always wrapped.
  return elementOf(root, example, { ...resolved, xml: { ...asObject(resolved.xml), wrapped: true } }, source);
}
