import type { BodyOf } from '../../../lib/client/tracker.ts';
import { dateIn } from './dates.ts';
import { API, PORTAL } from './inventory.ts';

type ExampleFinding = BodyOf<'POST /pentests/{pentest_id}/findings'> & {
  screenshot?: { name: string; caption: string };
};

const code = (language: string, text: string): string => `\`\`\`${language}\n${text}\n\`\`\``;
const cheatSheet = (name: string): string =>
  `- https://cheatsheetseries.owasp.org/cheatsheets/${name}_Cheat_Sheet.html`;

export const findings: ExampleFinding[] = [
  {
    title: 'SQL injection in shipment search',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
    cwe: 'CWE-89',
    affected_asset: PORTAL,
    locations: [`${PORTAL}/track?ref=`],
    tags: ['web', 'asset:192.0.2.11'],
    assignee: 'demo',
    description:
      'The public shipment search puts the `ref` parameter into a SQL query as text. Anyone can change that query, **without signing in**, and database errors are shown on the page.',
    impact:
      'The database account owns the whole schema, so an attacker could:\n\n- read every customer address and password hash\n- change delivery addresses\n- delete shipment records\n\nOnly the database version and privileges were read during the test.',
    reproduction: `Send this request without a session:\n\n${code('http', "GET /app/track?ref=1'+AND+1=CAST(version()+AS+int)-- HTTP/1.1\nHost: portal.example.com")}\n\nThe error in the reply holds the database version.`,
    remediation: `Pass the value as a bound parameter:\n\n${code('js', "db.query('SELECT status FROM shipments WHERE ref = $1', [ref]);")}\n\nThen limit the account to the tables it needs, and stop showing database errors.`,
    references: cheatSheet('SQL_Injection_Prevention'),
    screenshot: { name: 'sql-error.png', caption: 'The search page returns the database version.' },
  },
  {
    title: "Customers can read each other's invoices",
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:C/C:H/I:N/A:N',
    cwe: 'CWE-639',
    affected_asset: API,
    locations: [`${API}/invoices/88213`],
    tags: ['api', 'asset:198.51.100.10'],
    description:
      'The API checks that a token is valid, but not that the invoice belongs to its holder.\n\n| Caller | Invoice owner | Expected | Actual |\n| --- | --- | --- | --- |\n| Customer 1041 | 1041 | 200 | 200 |\n| Customer 1041 | 1042 | 404 | **200** |\n| No token | 1042 | 401 | 401 |',
    impact:
      'Invoice numbers are sequential, so any customer can collect the billing addresses and negotiated rates of all the others.',
    reproduction: `1. Sign in as \`test-a@example.com\` and copy the token.\n2. Ask for an invoice of \`test-b@example.com\`:\n\n${code('sh', `curl -H "Authorization: Bearer $TOKEN" ${API}/invoices/88213`)}`,
    remediation:
      "Look up each invoice by both its number and the caller's customer id. Review the other routes that take an id.",
    references: cheatSheet('Insecure_Direct_Object_Reference_Prevention'),
    screenshot: { name: 'other-invoice.png', caption: "Customer 1041 receives customer 1042's invoice." },
  },
  {
    title: 'Session cache answers without a password',
    status: 'fixed',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:L/A:N',
    cwe: 'CWE-306',
    affected_asset: '198.51.100.31',
    locations: ['198.51.100.31:6379'],
    tags: ['network', `asset:${PORTAL}`],
    description: `The Redis server that holds portal sessions accepted commands from the internet.\n\n**Retested on ${dateIn(-1)}:** it now requires a password, and the earlier sessions were ended.`,
    impact: 'An attacker could copy a session and act as that customer.',
    reproduction: code('console', '$ redis-cli -h 198.51.100.31 DBSIZE\n(integer) 1874'),
    remediation:
      '- Require authentication.\n- End all existing sessions.\n- Allow the port only from the portal.',
    references: '- https://cwe.mitre.org/data/definitions/306.html',
  },
  {
    title: 'Stored cross-site scripting in delivery notes',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:L/UI:R/S:C/C:L/I:L/A:N',
    cwe: 'CWE-79',
    affected_asset: PORTAL,
    locations: [`${PORTAL}/shipments/5521`],
    tags: ['web', 'asset:192.0.2.11'],
    description: 'Delivery notes are shown as HTML, so script in a note runs for whoever opens the shipment.',
    impact: 'A customer can act in the session of a dispatcher who reads the note.',
    reproduction: `Save this as a delivery note, then open the shipment:\n\n${code('html', '<img src=x onerror=alert(document.domain)>')}`,
    remediation:
      'Encode notes when they are shown, and add a content security policy that forbids inline script.',
    references: cheatSheet('Cross_Site_Scripting_Prevention'),
  },
  {
    title: 'Partner gateway accepts TLS 1.0 and 1.1',
    status: 'accepted_risk',
    cvss_vector: 'CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N',
    cwe: 'CWE-327',
    affected_asset: '192.0.2.40',
    locations: ['edi.example.com:443'],
    tags: ['tls', 'asset:edi.example.com'],
    description:
      'The gateway still negotiates two deprecated versions of TLS. The client accepts the risk until its last two partners have upgraded.',
    impact: "Someone on a partner's network path may be able to recover parts of its traffic.",
    reproduction: code('sh', 'openssl s_client -connect edi.example.com:443 -tls1'),
    remediation:
      'Allow only TLS 1.2 and 1.3. Until then, serve the older versions only to those two partners.',
    references: '- https://www.rfc-editor.org/rfc/rfc8996',
  },
  {
    title: 'Password reset reveals which accounts exist',
    cvss_vector: 'CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N',
    cwe: 'CWE-204',
    affected_asset: PORTAL,
    locations: [`${PORTAL}/reset`],
    tags: ['web', 'asset:portal.example.com'],
    description:
      'The reset form answers differently for known and unknown addresses. A rate limit slows guessing, but does not stop it.',
    impact: 'A list of valid accounts makes phishing and password spraying more effective.',
    reproduction:
      '1. Submit `test-a@example.com`: the page says "Check your inbox".\n2. Submit `nobody@example.com`: it says "No such account".',
    remediation: 'Give the same answer, in the same time, for every address.',
    references: cheatSheet('Forgot_Password'),
  },
  {
    title: 'Web servers disclose their versions',
    severity: 'info',
    cwe: 'CWE-200',
    affected_asset: '192.0.2.10',
    locations: ['https://www.example.com/', 'https://blog.example.com/'],
    tags: ['hardening', 'asset:192.0.2.12'],
    description: 'The `Server` header names the exact release of nginx or Apache.',
    impact: 'None by itself. It helps an attacker to choose exploits.',
    reproduction: code(
      'console',
      '$ curl -sI https://www.example.com/ | grep -i ^server\nServer: nginx/1.24.0',
    ),
    remediation: 'Set `server_tokens off` in nginx and `ServerTokens Prod` in Apache.',
    references: cheatSheet('HTTP_Headers'),
  },
  {
    title: 'OpenSSH user enumeration (CVE-2018-15473)',
    status: 'false_positive',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N',
    cwe: 'CWE-203',
    affected_asset: '192.0.2.50',
    locations: ['192.0.2.50:22'],
    tags: ['network', 'asset:legacy.example.com'],
    description:
      'The banner names OpenSSH 7.4, which has this flaw. The installed package carries a backported fix.',
    impact: 'None.',
    reproduction: 'Known and unknown user names gave the same reply in 50 attempts each.',
    remediation: 'No action is needed.',
    references: '- https://nvd.nist.gov/vuln/detail/CVE-2018-15473',
  },
];
