/** Sites that write-ups cite, and whose pages no client owns. */
export const REFERENCE_SITES: ReadonlySet<string> = new Set(
  `owasp.org mitre.org nist.gov cve.org first.org cisa.gov ietf.org rfc-editor.org w3.org whatwg.org iana.org
  portswigger.net mozilla.org cisecurity.org sans.org cert.org exploit-db.com tenable.com zaproxy.org nmap.org
  openssl.org openssh.com apache.org nginx.org php.net`.split(/\s+/),
);

/** Sites that targets link to and that write-ups cite. A path on one may name a client. */
export const SHARED_SITES: ReadonlySet<string> = new Set(
  'github.com gitlab.com microsoft.com google.com amazon.com apple.com cloudflare.com wikipedia.org'.split(
    ' ',
  ),
);
