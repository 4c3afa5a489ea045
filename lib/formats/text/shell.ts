/** A POSIX shell takes everything between single quotes literally. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Quoted only where a shell needs it. */
export function shellWord(text: string): string {
  return /^[\w./:=-]+$/.test(text) ? text : shellQuoted(text);
}
