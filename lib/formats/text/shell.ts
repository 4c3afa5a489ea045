/** Between single quotes a POSIX shell gives no character a meaning. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Quoted only where a shell needs it. */
export function shellWord(text: string): string {
  return /^[\w./:=-]+$/.test(text) ? text : shellQuoted(text);
}
