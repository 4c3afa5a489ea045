export function nmapPort(number, state = 'open', inner = '', protocol = 'tcp') {
  return `<port protocol="${protocol}" portid="${number}"><state state="${state}" reason="syn-ack"/>${inner}</port>`;
}

export function nmapHost({
  address = '192.0.2.1',
  state = 'up',
  reason = 'echo-reply',
  time = 1700000000,
  ports = [],
  extra = '',
} = {}) {
  return `<host starttime="${time}" endtime="${time}"><status state="${state}" reason="${reason}"/>
<address addr="${address}" addrtype="${address.includes(':') ? 'ipv6' : 'ipv4'}"/>${extra}
<ports>${ports.join('\n')}</ports></host>`;
}

export function nmapReport(...hosts) {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nmaprun>
<nmaprun scanner="nmap" start="1700000000" version="7.93">
${hosts.join('\n')}
<runstats><finished exit="success"/></runstats>
</nmaprun>
`;
}

/** A report of one host that has a name. `type` is `user` or `PTR`. */
export function namedReport(address, name, type = 'user') {
  const extra = `<hostnames><hostname name="${name}" type="${type}"/></hostnames>`;
  return nmapReport(nmapHost({ address, extra, ports: [nmapPort(22)] }));
}
