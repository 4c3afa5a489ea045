/** The project's own list for an address. */
export const ipChecks = {
  Discovery: {
    'IP-01 Owner and reachability':
      "Confirm that the address is the client's today, since cloud addresses change hands. A host that ignores ping may still have open ports.",
    'IP-02 TCP ports':
      'Scan every port that the rules allow, at the agreed rate, and import the report. Note where you scanned from.',
    'IP-03 UDP ports':
      "Probe the usual services, such as DNS, NTP, SNMP and IKE. Silence proves nothing, so confirm with a request in the service's own protocol.",
    'IP-04 Services and operating system':
      'Identify the product and version on each open port. Check by hand those that the scanner only guessed from the port number.',
  },
  Exposure: {
    'IP-05 Firewall policy':
      "Compare what answers with what the client expects to expose. Check the host's IPv4 and IPv6 sides alike, if both are in scope.",
    'IP-06 Remote administration':
      'Review SSH, RDP, VNC, WinRM and management controllers. They should need a trusted network, and keys or a second factor.',
    'IP-07 Databases, caches and queues':
      'See whether data stores, brokers and container APIs answer without credentials. A listing of names is proof enough; leave the data alone.',
    'IP-08 File shares':
      'Check SMB, NFS, FTP and rsync for guest access and writable shares. SMB should require signing and refuse version 1.',
    'IP-09 Relays and amplifiers':
      'With single requests, look for open DNS recursion, mail relaying, proxies and UDP replies much larger than the query.',
  },
  Hardening: {
    'IP-10 Missing patches':
      'Match versions against vendor advisories and end-of-life dates, allowing for backports. Get consent before a proof that could stop a service.',
    'IP-11 Default and weak credentials':
      "Try the vendor's documented accounts and SNMP communities. Agree on the number of attempts first, so that nobody is locked out.",
    'IP-12 Encryption of services':
      'Flag Telnet and other sign-ins in the clear. Review protocol versions, ciphers and certificates on every TLS and SSH port.',
    'IP-13 Details given to strangers':
      'See what banners, SNMP, RPC and anonymous LDAP reveal about users, internal names and networks.',
  },
  'Follow-up': {
    'IP-14 Web services':
      'Open each HTTP port by address and by its known names. Add each application as a url or api asset, so that it gets its own checks.',
    'IP-15 Segmentation and clean-up':
      'If you were given or gained access, record which in-scope networks the host reaches. Remove the accounts and files that you added, and list them for the client.',
  },
};
