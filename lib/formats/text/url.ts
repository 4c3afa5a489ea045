/** Not `URL.canParse`: once Node 20 has optimised its caller, that refuses Latin-1 letters such as ü. */
export function toUrl(text: string, base?: URL): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}
