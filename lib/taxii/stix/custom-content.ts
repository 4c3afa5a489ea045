import { quote } from '../../core/refusal.ts';
import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import { byName } from './kinds.ts';
import { listItems, predefinedExtensions } from './standard-parts.ts';
import { standardTypes } from './standard-types.ts';

const knownInListItems = Object.entries(listItems).map(
  ([list, properties]) => [list, byName(properties)] as const,
);

const NEW_TYPE_EXTENSIONS: unknown[] = ['new-sdo', 'new-sco', 'new-sro'];

function entriesOf(value: unknown): [string, unknown][] {
  return isJsonObject(value) ? Object.entries(value) : [];
}

/** For parts whose properties are not in our tables, a custom property is recognised by its `x_` prefix. */
function prefixedProperty(part: unknown, path: string): string | undefined {
  const found = entriesOf(part).find(([name]) => name.startsWith('x_'));
  return found && `property ${quote(`${path}.${found[0]}`)}`;
}

function customInLists(object: JsonObject): string | undefined {
  for (const [list, known] of knownInListItems) {
    const items = object[list];
    if (!Array.isArray(items)) continue;
    for (const [index, item] of items.entries()) {
      const found = entriesOf(item).find(([name]) => !known.has(name));
      if (found) return `property ${quote(`${list}[${index}].${found[0]}`)}`;
    }
  }
  return undefined;
}

function customInEmbeddedObservables(observedData: JsonObject): string | undefined {
  for (const [key, observable] of entriesOf(observedData.objects)) {
    const type = isJsonObject(observable) ? observable.type : undefined;
    if (typeof type === 'string' && !standardTypes.has(type)) return `type ${quote(type)}`;
    const found = prefixedProperty(observable, `objects.${key}`);
    if (found) return found;
  }
  return undefined;
}

/** Names the first type, property or extension that neither STIX nor an extension definition covers. */
export function findCustomContent(object: JsonObject, type: string, specVersion: string): string | undefined {
  const declared: unknown[] = [];
  for (const [name, extension] of entriesOf(object.extensions)) {
    if (specVersion === '2.1' && name.startsWith('extension-definition--')) {
      if (isJsonObject(extension)) declared.push(extension.extension_type);
      continue;
    }
    const found = predefinedExtensions.has(name)
      ? prefixedProperty(extension, `extensions.${name}`)
      : `extension ${quote(name)}`;
    if (found) return found;
  }

  const standard = standardTypes.get(type);
  if (!standard) {
    if (!declared.some((kind) => NEW_TYPE_EXTENSIONS.includes(kind))) return `type ${quote(type)}`;
  } else if (!declared.includes('toplevel-property-extension')) {
    const name = Object.keys(object).find((key) => !standard.known.has(key));
    if (name !== undefined) return `property ${quote(name)}`;
  }
  return (
    customInLists(object) ?? (type === 'observed-data' ? customInEmbeddedObservables(object) : undefined)
  );
}
