import { expect, test } from 'vitest';
import { idOf, marksIn } from '../../../lib/panel/app/views/findings/replacements.ts';
import { KnownHosts } from '../../../lib/tracker/library/cleaning/known-hosts.ts';
import { ClientNames } from '../../../lib/tracker/library/cleaning/names.ts';
import { cleanText } from '../../../lib/tracker/library/cleaning/text.ts';

function clean(text, client = 'Société Globex Bank Ltd', code = 'WEB', name = 'Web application test') {
  const hosts = new KnownHosts();
  for (const host of [
    'zeus',
    'web',
    'localhost',
    '127.0.0.1',
    'dc01.hq.local',
    'a.example.org',
    '例え.テスト',
  ])
    hosts.add(host, true);
  hosts.addFrom('hera, web.config; Customer portal', true);
  const names = new ClientNames({ client, code, name }, []);
  return cleanText(text, { hosts, names, versions: new Set() }, new Set());
}

test.each([
  ['pay.initrode.com,vpn.initrode.io and initrode.co.uk.', '[host],[host] and [host].'],
  ['fs.intra, db.corp, _ldap._tcp.x.internal, *.initrode.de', '[host], [host], _[host], *.[host]'],
  [
    'www.initrode.pl initrode.com.pl initrode.sh:443 Host: initrode.in',
    '[host] [host] [host]:443 Host: [host]',
  ],
  ['initrode[.]com initrode(dot)net hxxps://initrode[.]py/a', '[host] [host] [URL]'],
  ['initrode.com.pem /var/www/initrode.com/index.php', '[host] /var/www/[host]/index.php'],
  ['example.com.initrode.net owasp.org.initrode.net b.example.org', '[host] [host] [host]'],
  ['http://wiki/a ldap://u:p@hq/x https://docs.google.com/d/1', '[URL] [URL] [URL]'],
  ['jo@initrode.pl, jo@gmail.com, jo@microsoft.com, root@app07', '[email], [email], [email], [email]'],
  [String.raw`\\files\pay //nas/pay HQ\jo`, String.raw`\\[host]\pay //[URL] [host]\jo`],
  ['GET /\nHost: shopfloor\n10.1.2.3:22/tcp', 'GET /\nHost: [host]\n[address]:22/tcp'],
  ['ZEUS, Hera, DC01$ and web:8080', '[host], [host], [host]$ and [host]:8080'],
  ['访问initrode.cn时 例え.テスト', '访问[host]时 [host]'],
  [
    '10.1.2.0/24 10.1.2.3-20 10.1.2.3-10.1.2.9 10.1.x.x',
    '[address]/24 [address] [address]-[address] [address]',
  ],
  ['10[.]1[.]2[.]3 at 3.8.1.4, fe80::1:2 ip-10-1-2-3', '[address] at [address], [address] [host]'],
  ["SOCIETE GLOBEX BANK, société's and Globex’s bank", "[client], [client]'s and [client]’s bank"],
  ['GlobexAuthFilter myglobexportal globex.example', '[client]AuthFilter my[client]portal [client].example'],
  ['https://github.com/globex/app and WEB-012', 'https://github.com/[client]/app and [finding]'],
  [
    'Cookie: sid=abc123\n\nThe password is `Winter2024!`.',
    'Cookie: sid=••••••••\n\nThe password is `••••••••`.',
  ],
])('%s is cleaned, once and for all', (text, cleaned) => {
  const { text: result, replacements } = clean(text);
  expect(result).toBe(cleaned);
  expect(clean(cleaned)).toEqual({ text: cleaned, replacements: [] });
  const undo = (each, { start, end, original }) => each.slice(0, start) + original + each.slice(end);
  expect(replacements.reduceRight(undo, result)).toBe(text);
});

test.each([
  'The web server, WEB-INF/web.xml, the Customer portal and the bank in a web application test',
  '127.0.0.1 http://localhost:8080/a 0.0.0.0 [::1]:80 http://169.254.169.254/latest 255.255.255.0 10.0.0.0/8',
  'https://example.com/a jo@example.net https://attacker.com/x http://<target>/ ftp://anonymous@example.com',
  'config.php web.config document.cookie ASP.NET Node.js setup.py:42 README.md install.sh backup.zip libc.so.6',
  'System.Net.Http java.io.File org.apache.commons.io window.location.host user.name order.id xhr.open("GET")',
  '.env.local /etc/rc.local settings.local.json Socket.IO ASP.NET-based logo@2x.png lodash@4.17.21 php://filter',
  'Apache Tomcat 9.0.0.1, before 2.4.1.2, PHP/5.2.4.1, 10.3.6.0 and earlier, 00:11:22:33:44:55:66:77:88:99',
  String.raw`C:\\Windows\\System32 "\\r\\n" ..\\..\\boot.ini aes128-gcm@openssh.com git@github.com`,
  'jo:x:1000:1000::/home/jo:/bin/sh file://etc/passwd',
  'https://learn.microsoft.com/en-us/a https://nvd.nist.gov/vuln e.g. the end.It goes on',
])('%s stays', (text) => {
  expect(clean(text).text).toBe(text);
});

test.each([
  ['Acme Corp', 'acme, AcmeAdmin, acmeweb01, Acmes', '[client], [client]Admin, [client]web01, [client]s'],
  ['Chase Bank', 'Chase may purchase', '[client] may purchase'],
  ['Müller & Søn', 'Mueller, MULLER, Mu\u0308ller', '[client], [client], [client]'],
  ['Target Corp', 'the target of Target Corp', 'the target of [client]'],
  ['First National Bank', 'first, First National Bank', 'first, [client]'],
  ['Zorblax Savings Bank', 'Savings at Zorblax', 'Savings at [client]'],
  ['ING Bank', 'ING is test-ing', '[client] is test-ing'],
  ['Apache Corporation', 'Apache at https://apache.org/', '[client] at https://apache.org/'],
  ['山田商事', '山田商事の', '[client]の'],
  ['', 'No client', 'No client'],
])('the client %s', (client, text, cleaned) => {
  expect(clean(text, client).text).toBe(cleaned);
});

test('a code that is no ordinary word is replaced', () => {
  expect(clean('PILOT has a pilot', '', 'PILOT').text).toBe('[engagement] has a pilot');
});

test.each([
  [
    'nightjar',
    'PT',
    'In nightjar, NIGHTJAR and nightjar-admin',
    'In [engagement], [engagement] and [engagement]-admin',
  ],
  ['Nightjar', 'NIGHTJAR', 'nightjar', '[engagement]'],
  ['Project Nightjar 2026 (retest)', 'PT', 'the nightjar project', 'the [engagement] project'],
  ['Operation Red Kite', 'PT', 'red kite, a kite', '[engagement], a kite'],
  [
    'Q3 retest',
    'PILOT',
    'a pilot, pilot_admin, /srv/pilot',
    'a pilot, [engagement]_admin, /srv/[engagement]',
  ],
  ['Project web', 'ING', 'the web, test-ing', 'the web, test-ing'],
])('the engagement %s with the code %s', (name, code, text, cleaned) => {
  expect(clean(text, '', code, name).text).toBe(cleaned);
});

test("the panel's marks follow an edit and an undo", () => {
  const { text, replacements: found } = clean('On zeus, hera and dc01.');
  const replacements = found.map((each) => ({ ...each, field: 'title' }));
  const edited = 'Now on zeus, it and [host]!';
  const marks = marksIn(edited, text, replacements, new Set([idOf(replacements[0])]));
  expect(
    marks.map(({ start, end, replacement }) => [edited.slice(start, end), replacement.original]),
  ).toEqual([
    ['zeus', 'zeus'],
    ['[host]', 'dc01'],
  ]);
});
