// A service inside TLS is spelled as nmap prints it: `ssl/imap`. Only HTTP has a name of its own for that.

export const TLS_PREFIX = 'ssl/';

export function overTls(service = 'unknown'): string {
  if (service === 'http' || service === 'https') return 'https';
  return service === 'ssl' || service.startsWith(TLS_PREFIX) ? service : TLS_PREFIX + service;
}

/** Most tools do not say whether a service is inside TLS, so names are compared without that. */
export function withoutTls(service: string | null): string | null {
  return service?.startsWith(TLS_PREFIX) ? service.slice(TLS_PREFIX.length) : service;
}

/** `tcpwrapped` is nmap's word for a port that accepted the connection and said nothing. */
export function namesNothing(service: string | null): boolean {
  return service === null || service === 'tcpwrapped' || withoutTls(service) === 'unknown';
}
