// Reports that give 176 drafts, with titles, texts and evidence of the lengths that real scanners write.
import { zapAlert, zapJson } from '../tracker/imports/vulnerability-samples.ts';

export const APACHE_DRAFTS = 31;

const PRODUCTS = [
  ['Apache', '2.4', APACHE_DRAFTS, '192.0.2.10', 443],
  ['PHP', '7.4', 18, '192.0.2.10', 443],
  ['OpenSSL', '1.1', 12, '192.0.2.11', 8443],
  ['Apache Tomcat', '9.0', 9, '192.0.2.12', 8080],
  ['MySQL', '5.7', 6, '192.0.2.13', 3306],
] as const;
const BUGS = ['Multiple Vulnerabilities', 'Denial of Service Vulnerability', 'Remote Code Execution'];
const SERVICES = ['SMTP', 'FTP', 'LDAP', 'SNMP', 'Telnet', 'Redis', 'NFS', 'VNC', 'IMAP', 'Rsync'];
const WEAKNESSES = [
  'Server Permits Cleartext Authentication',
  'Service Allows Anonymous Access Without a Password',
  'Server Discloses Internal Network Addresses',
  'Service Supports Medium Strength Cipher Suites',
  'Server Certificate Is Signed by an Unknown Authority',
  'Service Does Not Limit Failed Sign-in Attempts',
  'Server Banner Reveals the Installed Release',
];
const PAGES = [
  'account/settings',
  'orders/history',
  'catalogue/search',
  'support/tickets',
  'checkout/payment',
];
const ALERTS = [
  'Cross Site Scripting (Reflected)',
  'Absence of Anti-CSRF Tokens',
  'Application Error Disclosure',
  'Cookie Without SameSite Attribute',
  'Sensitive Information in the URL',
  'Timestamp Disclosure - Unix',
];

const description = (title: string) =>
  `The remote host is affected by ${title}. An unauthenticated, remote attacker can exploit this, by way of a specially crafted request, to disclose sensitive information or to stop the service. Note that the scanner has not tested for the issue, but has relied on what the service reports about itself. `.repeat(
    3,
  );

function item(plugin: number, title: string, port: number, output: string, cve = '') {
  return `<ReportItem port="${port}" svc_name="www" protocol="tcp" severity="${1 + (plugin % 4)}" pluginID="${plugin}" pluginName="${title}">
<description>${description(title)}</description><solution>Upgrade, or follow the vendor's advice.</solution>
${cve && `<cve>${cve}</cve>`}<plugin_output>${output}</plugin_output></ReportItem>`;
}

function nessusReport() {
  const hosts = new Map<string, string[]>();
  const add = (address: string, xml: string) => hosts.set(address, [...(hosts.get(address) ?? []), xml]);
  let plugin = 10_000;
  for (const [name, branch, count, address, port] of PRODUCTS)
    for (let n = 0; n < count; n++) {
      const title = `${name} ${branch}.x &lt; ${branch}.${n + 10} ${BUGS[n % BUGS.length]}`;
      const output = `URL               : https://${address}:${port}/\nInstalled version : ${branch}.6\nFixed version     : ${branch}.${n + 10}`;
      plugin++;
      add(address, item(plugin, title, port, output, `CVE-2099-${plugin}`));
    }
  for (const [at, service] of SERVICES.entries())
    for (const weakness of WEAKNESSES) {
      plugin++;
      for (let n = 0; n <= plugin % 4; n++) {
        const output = `The following exchange was recorded:\n${`> probe ${plugin}\n&lt; 220 host-${n}.acme.example ${service} ready\n`.repeat(2 + (plugin % 15))}`;
        add(`192.0.2.${100 + at * 4 + n}`, item(plugin, `${service} ${weakness}`, 2000 + at, output));
      }
    }
  const reportHosts = [...hosts].map(
    ([address, items]) =>
      `<ReportHost name="${address}"><HostProperties><tag name="host-ip">${address}</tag></HostProperties>${items.join('\n')}</ReportHost>`,
  );
  return `<NessusClientData_v2><Report name="Acme">${reportHosts.join('\n')}</Report></NessusClientData_v2>`;
}

function zapReport() {
  const alerts = PAGES.flatMap((page, row) =>
    ALERTS.map((alert, column) =>
      zapAlert({
        pluginid: String(40_000 + row * 10 + column),
        name: `${alert} in ${page.replace('/', ' ')}`,
        riskcode: String(1 + (column % 3)),
        desc: description(alert),
        instances: Array.from({ length: 1 + ((row + column) % 5) }, (_, n) => ({
          uri: `https://shop.acme.example/${page}/${1000 + n}`,
          method: 'GET',
          param: 'q',
          evidence: `<input type="text" name="q" value="probe-${n}">`,
        })),
      }),
    ),
  );
  return zapJson(...alerts);
}

export const reports = [nessusReport(), zapReport()];
