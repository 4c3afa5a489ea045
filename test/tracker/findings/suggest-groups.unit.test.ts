import { describe, expect, test } from 'vitest';
import type { Candidate } from '../../../lib/tracker/findings/groups/candidate.ts';
import { suggestGroups } from '../../../lib/tracker/findings/groups/suggest.ts';

type Given = string | (Partial<Candidate> & { title: string });

const HERE = '192.0.2.1:443/tcp';

/** Ids count from 1. */
function candidates(given: Given[]): Candidate[] {
  return given.map((each, at) => ({
    id: at + 1,
    source: 'nessus',
    cwe: null,
    references: null,
    locations: [HERE],
    ...(typeof each === 'string' ? { title: each } : each),
  }));
}

const groupsOf = (...given: Given[]) =>
  suggestGroups(candidates(given)).map(({ reason, ids }) => `${reason} ${ids}`);

const citing = (title: string, numbers: number[], rest: Partial<Candidate> = {}) => ({
  title,
  references: numbers.map((number) => `- CVE-2099-${1000 + number}`).join('\n'),
  ...rest,
});

describe('the same product', () => {
  test('is grouped across tools, spellings and kinds of location', () => {
    const found = candidates([
      'Apache 2.4.x < 2.4.90 Multiple Vulnerabilities',
      citing('Apache HTTP Server Header Smuggling Vulnerability', [1], { source: 'openvas' }),
      { title: 'Apache httpd <=2.4.80 - File Read', source: 'nuclei', locations: ['https://192.0.2.1/a?b'] },
      citing('Apache mod_lantern Crash', [2]),
    ]);
    expect(suggestGroups(found)).toEqual([
      { reason: 'product', label: 'Apache httpd on 192.0.2.1:443', ids: [1, 2, 3, 4] },
    ]);
  });

  test('need not be one that we know', () => {
    expect(
      groupsOf(
        'Lantern Wiki < 3.1 XSS',
        citing("Lantern Wiki 'page' Parameter File Read", [1]),
        citing('Lantern Wiki Calendar Feed SQL Injection', [2]),
        'Lantern Wiki Unsupported Version Detection',
      ),
    ).toEqual(['product 1,2,3,4']);
  });

  test('is not its neighbour from the same maker', () => {
    expect(
      groupsOf(
        'Apache 2.4 < 2.4.90 Multiple Vulnerabilities',
        'Apache Tomcat 9.0.0 < 9.0.200 Multiple Vulnerabilities',
        citing('Apache Tomcat AJP Listener File Read', [1]),
        citing('Apache Struts Remote Code Execution', [2]),
      ),
    ).toEqual(['product 2,3']);
  });

  test.each<[Given, Given]>([
    ['PHP < 8.9.1 Multiple Vulnerabilities', citing('PHP Guestbook Pro SQL Injection', [1])],
    ['PHP < 8.9.1 Multiple Vulnerabilities', 'phpMyAdmin < 9.1 Multiple Vulnerabilities'],
    ['PHP < 8.9.1 Multiple Vulnerabilities', 'PHP Version Detection'],
    ['jQuery < 3.9.0 XSS', 'jQuery UI < 1.19.0 XSS'],
    ['WordPress < 9.1 Multiple Vulnerabilities', citing('WordPress User Forms < 1.2 - XSS', [1])],
    ['WordPress < 9.1 Multiple Vulnerabilities', citing("WordPress 'Lantern' Plugin XSS", [1])],
    ['PostgreSQL < 19.1 Multiple Vulnerabilities', citing('PostgreSQL Default Credentials', [1])],
    ['Oracle HTTP Server < 19.1 DoS', 'IBM HTTP Server < 19.1 DoS'],
    [citing('TLS 1.0 Accepted', [1]), citing('TLS 1.2 Truncation', [2])],
    [citing('SSL Multiple Vulnerabilities', [1]), citing('SSL 3.0 Padding Oracle', [2])],
    ['HTTP 1.0 Allowed', 'HTTP 2.0 Allowed'],
    ['Web Server < 2 Multiple Vulnerabilities', 'Web Server Outdated'],
    ['OAuth 2.0 State Is Not Checked', 'OAuth 2.0 Open Redirect'],
    ['Ubuntu 22.04 : curl vulnerabilities', 'Ubuntu 22.04 : vim vulnerabilities'],
  ])('is not seen in %j and %j', (a, b) => expect(groupsOf(a, b)).toEqual([]));

  test('is one package of a system', () => {
    expect(groupsOf('RHEL 9 : kernel (RHSA-2099:1)', 'RHEL 8 / 9 : kernel (RHSA-2099:2)')).toEqual([
      'product 1,2',
    ]);
  });

  test('must be at one place that all share', () => {
    const at = (...locations: string[]) => ({ title: 'nginx < 1.99 DoS', locations });
    expect(groupsOf(at(HERE), at('192.0.2.1:8443/tcp'), at('192.0.2.2:443/tcp'), at(), at())).toEqual([]);
    expect(groupsOf(at('a:80/tcp'), at('a:80/tcp', 'b:80/tcp'), at('b:80/tcp'), at('http://b/'))).toEqual([
      'product 2,3,4',
    ]);
    expect(groupsOf(at('[2001:db8::1]:443/tcp'), at('https://[2001:db8::1]/'))).toEqual(['product 1,2']);
    expect(groupsOf(at('https://a/1', 'https://a/2'), at('https://b/'))).toEqual([]);
  });
});

describe('the same CVE', () => {
  test('is read from references and titles', () => {
    const found = candidates([
      citing('OpenSSL Echo Request Memory Leak', [1]),
      { title: 'Echobleed (cve-2099-1001)', source: 'nuclei', locations: ['https://192.0.2.1/'] },
    ]);
    expect(suggestGroups(found)).toEqual([{ reason: 'cve', label: 'CVE-2099-1001', ids: [1, 2] }]);
  });

  test('does not join products that ship one library', () => {
    expect(
      groupsOf(
        citing('Lantern Wiki Logger RCE', [1]),
        citing('Beacon Mail Logger RCE', [1]),
        citing('Harbour CRM Logger RCE', [1], { source: 'nuclei', locations: ['https://crm.example/'] }),
      ),
    ).toEqual([]);
    expect(
      groupsOf(
        citing('SSL Logger Flaw', [1]),
        citing('Lantern < 2.0 RCE', [1]),
        citing('Beacon < 3.0 RCE', [1], { source: 'openvas' }),
      ),
    ).toEqual(['cve 1,2']);
  });

  test('does not chain through a finding that cites several', () => {
    expect(
      groupsOf(
        citing('TLS Old Protocols', [1, 2]),
        citing('TLS Export Keys', [1]),
        citing('TLS Chained IV', [2]),
      ),
    ).toEqual([]);
  });

  test('may be among more, if two tools word it alike', () => {
    expect(
      groupsOf(
        citing('HTTP Echo Methods Allowed', [1]),
        citing('HTTP Echo Debugging Methods Enabled', [1, 2, 3], { source: 'openvas' }),
      ),
    ).toEqual(['cve 1,2']);
  });

  test('is not one that stands for any default password', () => {
    const references = 'CVE-1999-0502';
    expect(
      groupsOf({ title: 'FTP Guessable Login', references }, { title: 'SSH Guessable Login', references }),
    ).toEqual([]);
  });
});

describe('the same flaw', () => {
  const elsewhere = (title: string, cwe: string | null = null) => ({
    title,
    cwe,
    source: 'zap',
    locations: ['https://other.example/'],
  });

  test.each([
    ['Clickjacking is possible', 'X-Frame-Options header is not set'],
    ['Cookies without the HttpOnly flag', "Missing 'HttpOnly' attribute on a cookie"],
    ['Reflected XSS', 'Cross-site scripting (reflected)'],
    ['SQLi detected', 'SQL injection'],
    ['HSTS is missing', 'Strict-Transport-Security not enforced'],
  ])('is seen in %j and %j', (a, b) => expect(groupsOf(a, elsewhere(b))).toEqual(['flaw 1,2']));

  test.each([
    ['Cookie without HttpOnly flag', 'Cookie without Secure flag'],
    ['Stored XSS', 'Reflected XSS'],
    ['SQL injection', 'NoSQL injection'],
    ['TLS 1.0 detected', 'TLS 1.1 detected'],
    ['HSTS detected', 'HSTS missing'],
    ['Information disclosure', 'Sensitive information leak'],
    ['Information disclosure', 'Information Disclosure'],
    ['???', '!!!'],
  ])('is not seen in %j and %j', (a, b) => expect(groupsOf(a, elsewhere(b))).toEqual([]));

  test('takes several tools', () => {
    expect(groupsOf('SQL injection', 'SQL Injection')).toEqual([]);
  });

  test('may have one word more, if a narrow CWE agrees', () => {
    const pair = (a: string, b: string) =>
      groupsOf({ title: 'SQL injection', cwe: a }, elsewhere('Blind SQL injection', b));
    expect(pair('CWE-89, CWE-116', 'CWE-89')).toEqual(['flaw 1,2']);
    expect(pair('CWE-89', 'CWE-943')).toEqual([]);
    expect(pair('CWE-20', 'CWE-20')).toEqual([]);
  });
});

test('the largest group comes first, and no finding is in two', () => {
  expect(
    groupsOf(
      'SQL injection',
      citing('PHP < 8.9.2 Crash', [1]),
      { title: 'SQL Injection', source: 'zap' },
      citing('PHP < 8.9.2 Crash', [1], { source: 'openvas' }),
      'PHP 8 < 8.9.1 Multiple Vulnerabilities',
    ),
  ).toEqual(['product 2,4,5', 'flaw 1,3']);
  expect(suggestGroups([])).toEqual([]);
});

test.each<[string, (n: number) => Given & object]>([
  ['one product', (n) => ({ title: `PHP < 8.${n} Multiple Vulnerabilities` })],
  ['one CVE', (n) => citing(`Product${n} Logger RCE`, [1], { source: `tool${n % 2}` })],
  ['one flaw', (n) => ({ title: `Blind${n} SQL injection`, cwe: 'CWE-89', source: `tool${n % 2}` })],
])('10,000 findings of %s at 100 places each are not compared in pairs', (_name, make) => {
  const found = candidates(
    Array.from({ length: 10_000 }, (_, n) => ({
      ...make(n),
      locations: Array.from({ length: 100 }, (_, at) => `https://host-${(n % 50) * 100 + at}.example/${n}`),
    })),
  );
  const before = process.cpuUsage();
  suggestGroups(found);
  // Far above what it takes, and far below what pairs would.
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(5);
});
