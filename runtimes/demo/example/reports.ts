import { daysFromNow } from './dates.ts';
import { type ExamplePort, hosts } from './hosts.ts';

const scannedAt = Math.floor(daysFromNow(-6).getTime() / 1000);

function nmapPort([port, name, product, version]: ExamplePort): string {
  const service = `<service name="${name}" product="${product}"${version ? ` version="${version}"` : ''} method="probed" conf="10"/>`;
  return `<port protocol="tcp" portid="${port}"><state state="open" reason="syn-ack"/>${service}</port>`;
}

const nmapHosts = hosts.map(
  ([address, name, services]) => `<host starttime="${scannedAt}" endtime="${scannedAt + 600}">
<status state="up" reason="syn-ack"/>
<address addr="${address}" addrtype="${address.includes(':') ? 'ipv6' : 'ipv4'}"/>
<hostnames>${name ? `<hostname name="${name}.example.com" type="PTR"/>` : ''}</hostnames>
<ports>${services.map(nmapPort).join('\n')}</ports>
</host>`,
);

const nmap = `<?xml version="1.0" encoding="UTF-8"?>
<nmaprun scanner="nmap" args="nmap -sV -p 1-9099,9101-65535 -iL targets.txt" start="${scannedAt}" version="7.94">
<scaninfo type="syn" protocol="tcp" numservices="65534" services="1-9099,9101-65535"/>
${nmapHosts.join('\n')}
<runstats><finished time="${scannedAt + 600}" exit="success"/></runstats>
</nmaprun>
`;

const subfinder = hosts.flatMap(([ip, name], place) =>
  name
    ? { host: `${name}.example.com`, ip, input: 'example.com', source: place % 3 ? 'crtsh' : 'hackertarget' }
    : [],
);

interface Match {
  rule: string;
  url: string;
  ip: string;
  info: object;
  response?: string;
}

function nucleiRecord({ rule, url, ip, info, response }: Match, day: number): object {
  const { origin, host, pathname } = new URL(url);
  return {
    'template-id': rule,
    type: 'http',
    host: origin,
    'matched-at': url,
    ip,
    info,
    request: `GET ${pathname} HTTP/1.1\r\nHost: ${host}\r\n\r\n`,
    response: response && `HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n${response}`,
    timestamp: daysFromNow(day).toISOString(),
  };
}

const gitConfig = {
  rule: 'git-config',
  info: {
    name: 'Git configuration is exposed',
    severity: 'medium',
    description: 'The web server serves the .git folder, from which source code may be recovered.',
  },
  response: '[core]\n\tbare = false\n[remote "origin"]\n\turl = git@git.example.com:web/site.git\n',
};

const nuclei = [
  { ...gitConfig, url: 'https://staging.example.com/.git/config', ip: '198.51.100.30' },
  {
    rule: 'prometheus-metrics',
    url: 'http://metrics.example.com:9090/metrics',
    ip: '198.51.100.22',
    info: {
      name: 'Prometheus metrics are public',
      severity: 'low',
      description: 'The metrics page answers without credentials and names internal services.',
    },
  },
  {
    rule: 'jenkins-login',
    url: 'http://ci.example.com:8080/login',
    ip: '198.51.100.20',
    info: {
      name: 'Jenkins sign-in page detected',
      severity: 'info',
      description: 'A Jenkins sign-in page can be reached from the internet.',
    },
  },
].map((match) => nucleiRecord(match, -4));

function jsonLines(records: object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** Scanner output by file name, in the order of import. */
export const reports = {
  'external-tcp.xml': nmap,
  'subfinder.jsonl': jsonLines(subfinder),
  'nuclei.jsonl': jsonLines(nuclei),
};

/** Finds an accepted flaw on a second host. */
export const laterReport = {
  name: 'nuclei-second-run.jsonl',
  content: jsonLines([
    nucleiRecord({ ...gitConfig, url: 'https://blog.example.com/.git/config', ip: '192.0.2.12' }, -1),
  ]),
};
