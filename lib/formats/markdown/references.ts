// Edits `![caption](attachment:ID)` in Markdown, and leaves the rest of the text as it was typed.

/** What browsers call every pasted picture, so it says nothing about one. */
export const CLIPBOARD_NAME = 'image.png';

export interface NamedAttachment {
  id: number;
  name: string;
}

/** No caption can start inside another's match and run on, so a long text takes linear time. */
const CAPTION = String.raw`(?:[^[\]\\\n]|\\.|\[[^[\]\\\n]*\])*`;

function referenceTo(id: number): string {
  return String.raw`!\[(${CAPTION})\](\( {0,9}<?attachment:${id}>?(?: "[^"\n]{0,200}")? {0,9}\))`;
}

function stemOf(name: string): string {
  return name.replace(/\.\w+$/, '');
}

function escaped(caption: string): string {
  return caption.replace(/\s+/g, ' ').replace(/[[\]\\`*~<&]|\b_|_\b/g, '\\$&');
}

/** A pasted picture is described by its file's name, which gives way to any real caption. */
export function isOwnCaption(caption: string, fileName: string): boolean {
  const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  return caption.trim() !== '' && ![fileName, stemOf(fileName)].map(lettersOf).includes(lettersOf(caption));
}

export function newReference({ id, name }: NamedAttachment): string {
  return `![${escaped(stemOf(name))}](attachment:${id})`;
}

export function referencedIds(text: string): number[] {
  return Array.from(text.matchAll(/attachment:(\d{1,16})/g), ([, id]) => Number(id));
}

/** A reference on a line of its own takes that line with it. */
export function withoutReferences(text: string, id: number): string {
  const reference = referenceTo(id);
  return text.replace(new RegExp(`^${reference}(?:\\r?\\n|$)|${reference}`, 'gm'), '');
}

/** Replaces the captions in the text that would hide the attachment's new one. */
export function withCaption(text: string, { id, name }: NamedAttachment, caption: string): string {
  return text.replace(new RegExp(referenceTo(id), 'g'), (whole, own, target) =>
    isOwnCaption(own, name) ? `![${escaped(caption)}]${target}` : whole,
  );
}

export function withNewId(text: string, oldId: number, id: number): string {
  return text.replace(new RegExp(`attachment:${oldId}(?!\\d)`, 'g'), `attachment:${id}`);
}
