import { asRecord, asText, asTexts } from './stored-json.ts';

/** A kind of content. No subtypes means any. */
export interface ContentBinding {
  binding: string;
  subtypes: string[];
}

/** Reads a list of ids, of `[id, subtypes]` pairs or of `{binding, subtypes}`. */
export function toBindings(stored: unknown): ContentBinding[] {
  return (Array.isArray(stored) ? stored : []).flatMap((item: unknown) => {
    const [id, subtypes] = Array.isArray(item)
      ? item
      : [asRecord(item).binding ?? item, asRecord(item).subtypes];
    const binding = asText(id);
    return binding ? [{ binding, subtypes: asTexts(subtypes) ?? [] }] : [];
  });
}

/** The JSON that OpenTAXII keeps in a `bindings` column. */
export function storedBindings(bindings: ContentBinding[]): string {
  return JSON.stringify(bindings.map(({ binding, subtypes }) => [binding, subtypes]));
}

/** An empty list accepts everything. */
export function accepts(accepted: ContentBinding[], id: string, subtype: string | null): boolean {
  const admits = ({ binding, subtypes }: ContentBinding): boolean =>
    binding === id && (subtypes.length === 0 || (subtype !== null && subtypes.includes(subtype)));
  return accepted.length === 0 || accepted.some(admits);
}

/** Whether some content could fit both lists. */
export function overlap(accepted: ContentBinding[], wanted: ContentBinding[]): boolean {
  const isOffered = ({ binding, subtypes }: ContentBinding): boolean =>
    subtypes.length === 0
      ? accepted.some((offer) => offer.binding === binding)
      : subtypes.some((subtype) => accepts(accepted, binding, subtype));
  return accepted.length === 0 || wanted.length === 0 || wanted.some(isOffered);
}
