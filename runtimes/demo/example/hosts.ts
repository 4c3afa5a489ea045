export type ExamplePort = [port: number, name: string, product: string, version?: string];

const ssh: ExamplePort = [22, 'ssh', 'OpenSSH', '9.2p1'];
const oldSsh: ExamplePort = [22, 'ssh', 'OpenSSH', '7.4'];
const dns: ExamplePort = [53, 'domain', 'ISC BIND', '9.18.24'];
const web = (product: string, version?: string): ExamplePort[] => [
  [80, 'http', product, version],
  [443, 'https', product, version],
];
const nginx = web('nginx', '1.24.0');
const mail: ExamplePort[] = [
  [25, 'smtp', 'Postfix smtpd'],
  [587, 'submission', 'Postfix smtpd'],
  [993, 'imaps', 'Dovecot imapd'],
];
const router: ExamplePort[] = [
  [22, 'ssh', 'Dropbear sshd', '2022.83'],
  [443, 'https', 'lighttpd', '1.4.69'],
];

/** Each name is under example.com. */
export const hosts: [address: string, name: string | null, services: ExamplePort[]][] = [
  ['192.0.2.2', 'ns1', [dns]],
  ['192.0.2.3', 'ns2', [dns]],
  ['192.0.2.10', 'www', nginx],
  ['192.0.2.11', 'portal', nginx],
  ['192.0.2.12', 'blog', web('Apache httpd', '2.4.57')],
  ['192.0.2.20', 'mail', mail],
  ['192.0.2.21', 'mx2', mail.slice(0, 1)],
  ['192.0.2.22', 'webmail', web('Microsoft IIS httpd', '10.0')],
  ['192.0.2.30', 'vpn', [[443, 'https', 'OpenVPN Access Server', '2.12.1']]],
  ['192.0.2.31', 'bastion', [ssh]],
  ['192.0.2.40', 'edi', [oldSsh, [443, 'https', 'Apache Tomcat', '8.5.72']]],
  ['192.0.2.41', 'files', [[21, 'ftp', 'vsftpd', '3.0.5'], ssh]],
  ['192.0.2.50', 'legacy', [oldSsh, ...web('Apache httpd', '2.4.6')]],
  ['192.0.2.60', null, [[3389, 'ms-wbt-server', 'Microsoft Terminal Services']]],
  ['198.51.100.10', 'api', web('Envoy proxy')],
  ['198.51.100.11', 'sso', [[443, 'https', 'Keycloak', '24.0.5']]],
  ['198.51.100.12', 'track', nginx],
  ['198.51.100.13', 'static', web('Varnish', '7.4')],
  ['198.51.100.20', 'ci', [ssh, [8080, 'http', 'Jetty', '10.0.18']]],
  ['198.51.100.21', 'git', [ssh, ...nginx]],
  [
    '198.51.100.22',
    'metrics',
    [
      [3000, 'http', 'Grafana', '10.2.3'],
      [9090, 'http', 'Prometheus', '2.48.1'],
    ],
  ],
  ['198.51.100.30', 'staging', [ssh, ...web('nginx', '1.22.1')]],
  ['198.51.100.31', null, [ssh, [6379, 'redis', 'Redis key-value store', '6.2.14']]],
  ['198.51.100.32', null, [[5432, 'postgresql', 'PostgreSQL DB', '15.6']]],
  ['198.51.100.40', 'telemetry', [[8883, 'secure-mqtt', 'Mosquitto', '2.0.18']]],
  ['203.0.113.1', 'depot-north', router],
  ['203.0.113.9', 'depot-south', router],
  ['203.0.113.17', 'voice', [[5060, 'sip', 'Asterisk PBX', '18.20.0']]],
  ['2001:db8:10::10', 'www', nginx],
  ['2001:db8:10::20', 'mail', mail],
];
