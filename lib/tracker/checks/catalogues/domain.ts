/** The project's own list for a domain name. */
export const domainChecks = {
  Ownership: {
    'DOMAIN-01 Registration and expiry':
      'Confirm through RDAP or WHOIS that the client holds the name. Note a near expiry, a missing transfer lock and outdated contacts.',
    'DOMAIN-02 Hosting and third parties':
      'Resolve the name and find who runs each address. A CDN or hosted service needs its own permission before it is tested.',
  },
  Discovery: {
    'DOMAIN-03 Subdomains':
      "Gather names from certificate logs, passive DNS and the client's zone. Rule out wildcard answers, and settle the scope of each new name.",
    'DOMAIN-04 Public leaks':
      'Search code hosts, archives and published documents for the domain. Report exposed credentials at once, and use them only if the rules allow.',
    'DOMAIN-05 Look-alike names':
      'Look for registered misspellings with mail records or copied pages. They belong to others, so report them without testing them.',
  },
  DNS: {
    'DOMAIN-06 What the records disclose':
      'Read the A, AAAA, MX, TXT and SRV records for private addresses, internal names and services that are no longer used.',
    'DOMAIN-07 Zone transfers':
      "Ask each authoritative server that is in scope for a transfer. Only the zone's secondaries should get one.",
    'DOMAIN-08 Delegation':
      'The parent and the zone should name the same servers, and each should answer for it. A lapsed server name or provider account risks the whole zone.',
    'DOMAIN-09 DNSSEC':
      "Validate the chain from the parent's DS record. Note weak algorithms, signatures about to expire and NSEC records that list the zone.",
    'DOMAIN-10 Dangling records':
      'Find CNAME, MX and address records whose target has been given up. Report those that a stranger could claim.',
  },
  Email: {
    'DOMAIN-11 SPF':
      'Expect one record, at most ten lookups, no stale or very broad senders, and a failing default. A name that sends no mail should allow none.',
    'DOMAIN-12 DKIM and DMARC':
      'Check for RSA keys of 2,048 bits or more, and a policy of quarantine or reject that covers subdomains and sends reports to someone.',
    'DOMAIN-13 Mail in transit':
      'Each mail server should offer STARTTLS with a valid certificate. MTA-STS or DANE keeps senders from being downgraded.',
  },
  'Web presence': {
    'DOMAIN-14 Certificates and CAA':
      'Review issued certificates for unknown issuers, wide wildcards and near expiry. CAA records should name only the authorities in use.',
    'DOMAIN-15 Sites under the name':
      'Visit the name over HTTP and HTTPS and follow its redirects. Add each application as a url or api asset, so that it gets its own checks.',
  },
};
