import { expect, test } from 'vitest';
import { hostNamedBy } from '../../../lib/tracker/reports/remediation/host.ts';

test.each([
  ['https://App.example.com:8443/a b', 'app.example.com'],
  ['192.0.2.1:443/tcp', '192.0.2.1'],
  ['[2001:db8::1]:443', '2001:db8::1'],
  ['192.0.2.0/24', '192.0.2.0/24'],
  ['2001:db8::/32', '2001:db8::/32'],
  ['DC01', 'dc01'],
  ['dc01.example.com (445/tcp)', 'dc01.example.com'],
  ['POST https://api.example.com/a', 'api.example.com'],
  ['/go?to=https://other.example.com', undefined],
  ['GET /a', undefined],
  ['src/login.ts', undefined],
  ['Login page', undefined],
  ['', undefined],
])('the host of %j is %s', (location, host) => {
  expect(hostNamedBy(location)).toBe(host);
});
