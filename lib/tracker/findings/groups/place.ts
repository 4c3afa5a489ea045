/** `host:port` for a URL or a `host:port/protocol`, so that tools agree. A bare host stays as it is. */
export function placeOf(location: string): string {
  // There may be a million locations, which is too many for the URL parser.
  const slash = location.indexOf('/');
  if (slash < 0) return location;
  if (!location.startsWith('://', slash - 1)) return slash > 0 ? location.slice(0, slash) : location;
  const end = location.indexOf('/', slash + 2);
  const host = location.slice(slash + 2, end < 0 ? undefined : end);
  if (host.lastIndexOf(':') > host.lastIndexOf(']')) return host;
  if (location.startsWith('https:')) return `${host}:443`;
  return location.startsWith('http:') ? `${host}:80` : host;
}
