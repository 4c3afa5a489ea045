// A form holds custom fields beside the others, each as text under its path.
import { type FieldPath, nameIn, pathOf } from '../../../../tracker/fields/values.ts';
import type { FieldValues } from '../../../../tracker/operations/fields.ts';

/** One that is absent is empty. */
export type FieldTexts = Partial<Record<FieldPath, string>>;

export function textsOf(values: FieldValues = {}): FieldTexts {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [pathOf(name), String(value)]));
}

export function pathsIn(texts: FieldTexts): FieldPath[] {
  return Object.keys(texts).filter((path): path is FieldPath => nameIn(path) !== undefined);
}

/** Those that differ from the stored values, which `known` has by path. */
export function editedTexts(texts: FieldTexts, known: Record<string, unknown> = {}): FieldTexts {
  return Object.fromEntries(
    Object.entries(texts).filter(([path, text]) => text !== String(known[path] ?? '')),
  );
}

/** As the API takes them: under `fields`. */
export function nested<Flat extends object>(flat: Flat): Flat {
  const own = Object.entries(flat).filter(([path]) => nameIn(path) === undefined);
  const custom = Object.entries(flat).flatMap(([path, value]) =>
    nameIn(path) ? [[nameIn(path), value]] : [],
  );
  return {
    ...Object.fromEntries(own),
    ...(custom.length > 0 && { fields: Object.fromEntries(custom) }),
  } as Flat;
}
