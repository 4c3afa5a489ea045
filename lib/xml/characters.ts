const FORBIDDEN = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;
const REPLACEMENT = "\uFFFD";

export const REFERENCE = /&(amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);/g;
const ENTITIES: Record<string, string> = {
	amp: "&",
	lt: "<",
	gt: ">",
	quot: '"',
	apos: "'",
};
const ESCAPES: Record<string, string> = {
	"&": "&amp;",
	"<": "&lt;",
	">": "&gt;",
	'"': "&quot;",
};

/** Where the first character that XML forbids is, or -1. */
export function findForbidden(text: string): number {
	return text.search(FORBIDDEN);
}

/** Turns NUL, other control characters and lone surrogates into U+FFFD. */
export function replaceForbidden(text: string): string {
	return text.replace(FORBIDDEN, REPLACEMENT);
}

/** The character that `amp`, `#38` or `#x26` stands for; undefined if XML forbids it. */
export function resolveReference(name: string): string | undefined {
	if (name[0] !== "#") return ENTITIES[name];
	const code =
		name[1] === "x"
			? Number.parseInt(name.slice(2), 16)
			: Number(name.slice(1));
	if (code > 0x10ffff) return undefined;
	const character = String.fromCodePoint(code);
	return findForbidden(character) < 0 ? character : undefined;
}

function resolveReferences(source: string): string {
	if (!source.includes("&")) return source;
	return source.replace(
		REFERENCE,
		(_, name: string) => resolveReference(name) ?? REPLACEMENT,
	);
}

/** Line ends are normalised before references are resolved, so that `&#13;` survives. */
export function unescapeText(source: string): string {
	return resolveReferences(
		source.includes("\r") ? source.replace(/\r\n?/g, "\n") : source,
	);
}

export function unescapeAttribute(source: string): string {
	return /[&\t\n\r]/.test(source)
		? resolveReferences(source.replace(/\r\n|[\t\n\r]/g, " "))
		: source;
}

function toReference(character: string): string {
	return ESCAPES[character] ?? `&#${character.charCodeAt(0)};`;
}

/** For writing between tags. Characters that XML forbids become U+FFFD; all others read back the same. */
export function escapeText(text: string): string {
	return replaceForbidden(text).replace(/[&<>\r]/g, toReference);
}

/** Like `escapeText`, for an attribute value in either kind of quotes. */
export function escapeAttribute(value: string): string {
	return replaceForbidden(value).replace(/[&<>"'\t\n\r]/g, toReference);
}
