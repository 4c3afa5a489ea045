/** `79, cwe-80` gives `CWE-79, CWE-80`. Undefined for any text but a list of CWE numbers. */
export function readCweList(text: string): string | undefined {
  const numbers = text.split(',').map((item) => /^(?:cwe[- ]?)?(\d+)$/i.exec(item.trim())?.[1]);
  return numbers.every(Boolean) ? numbers.map((number) => `CWE-${number}`).join(', ') : undefined;
}
