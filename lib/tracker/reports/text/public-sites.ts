function setOf(names: string): ReadonlySet<string> {
  return new Set(names.split(/\s+/));
}

/** Standards bodies, advisories, tools and projects, whose pages no client owns. */
const REFERENCE_SITES = setOf(
  `owasp.org mitre.org nist.gov cve.org first.org cisa.gov us-cert.gov nsa.gov ncsc.gov.uk ietf.org rfc-editor.org
  w3.org whatwg.org iana.org unicode.org oasis-open.org xmlsoap.org openid.net oauth.net json-schema.org iso.org
  pcisecuritystandards.org cisecurity.org sans.org cert.org iacr.org usenix.org arxiv.org webappsec.org
  exploit-db.com securityfocus.com securitytracker.com seclists.org openwall.com packetstormsecurity.com
  cvedetails.com osv.dev zerodayinitiative.com portswigger.net tenable.com nessus.org zaproxy.org nmap.org
  greenbone.net openvas.org projectdiscovery.io metasploit.com sqlmap.org kali.org wireshark.org hashcat.net
  hacktricks.xyz hacktricks.wiki ssllabs.com testssl.sh securityheaders.com hstspreload.org letsencrypt.org
  content-security-policy.com caniuse.com weakdh.org sweet32.info heartbleed.com drownattack.com robotattack.org
  breachattack.com terrapin-attack.com imperialviolet.org mozilla.org chromium.org web.dev openssl.org openssh.com
  openssh.org libssh.org openbsd.org freebsd.org kernel.org gnu.org debian.org ubuntu.com samba.org isc.org ntp.org
  apache.org nginx.org php.net python.org nodejs.org ruby-lang.org rubyonrails.org djangoproject.com go.dev
  spring.io jquery.com jqueryui.com getbootstrap.com angular.io angularjs.org react.dev postgresql.org mysql.com
  mariadb.org phpmyadmin.net wordpress.org drupal.org joomla.org kubernetes.io curl.se packetstormsecurity.org secunia.com
  icann.org bettercrypto.org ruby-doc.org mozilla.github.io`,
);

/** Companies and hubs that targets link to and that write-ups cite. A path or a mailbox on one may name a client. */
const SHARED_SITES = setOf(
  `github.com gitlab.com microsoft.com google.com amazon.com apple.com cloudflare.com wikipedia.org oracle.com
  redhat.com cisco.com vmware.com rapid7.com qualys.com acunetix.com snyk.io stackoverflow.com stackexchange.com
  npmjs.com pypi.org veracode.com`,
);

export function isReferenceSite(domain: string): boolean {
  return REFERENCE_SITES.has(domain);
}

export function isPublicSite(domain: string): boolean {
  return REFERENCE_SITES.has(domain) || SHARED_SITES.has(domain);
}
