import type { BodyOf } from '../../../lib/client/tracker.ts';
import { dateIn } from './dates.ts';

export const engagement: BodyOf<'POST /pentests'> = {
  name: 'External penetration test',
  code: 'EXT-01',
  client: 'Example Freight Ltd',
  description:
    'A grey-box test of the internet-facing network, the customer portal, its API and the driver app. Denial of service and social engineering are excluded.',
  executive_summary: `Example Freight asked us to test what an attacker on the internet could do to its customer systems. **The overall risk is critical**: without an account, anyone can read and change the shipment database through the public search page.

Signed-in customers can also read each other's invoices. A cache that exposed customers' sessions was closed during the test, and we confirmed that fix.

## What to do first

1. Fix the SQL injection in the shipment search, and check the logs for earlier abuse.
2. Make the API check who owns each record that it returns.
3. Encode delivery notes wherever they are shown.`,
  status: 'active',
  starts_on: dateIn(-8),
  ends_on: dateIn(6),
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  scan_windows: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'], from: '06:00', to: '23:00' }],
  excluded_ports: [9100],
};

/** It holds the work that waits, so that the main engagement's report is ready to issue. */
export const monthlyScan: BodyOf<'POST /pentests'> = {
  name: 'Monthly perimeter scan',
  code: 'SCAN-01',
  client: engagement.client,
  description: 'The monthly scan of the internet-facing hosts. Its results still need triage.',
  status: 'active',
  starts_on: dateIn(-6),
  ends_on: dateIn(1),
};

export const otherEngagements: BodyOf<'POST /pentests'>[] = [
  {
    name: 'Online shop retest',
    code: 'WEB-01',
    client: 'Example Retail',
    status: 'completed',
    starts_on: dateIn(-45),
    ends_on: dateIn(-41),
  },
  { name: 'Internal network assessment', code: 'INT-01', client: 'Example Freight Ltd', status: 'planning' },
];

export const ranges: BodyOf<'POST /pentests/{pentest_id}/ip-ranges'>[] = [
  { cidr: '192.0.2.0/24', label: 'Primary data centre', scope: 'in_scope' },
  { cidr: '192.0.2.240/28', label: 'Payment gateway', scope: 'out_of_scope', notes: 'Run by a third party.' },
  { cidr: '198.51.100.0/25', label: 'Cloud production', scope: 'in_scope' },
  { cidr: '203.0.113.0/27', label: 'Depot offices', scope: 'in_scope' },
  { cidr: '2001:db8:10::/120', label: 'Public IPv6 edge', scope: 'in_scope' },
];

export const scope: BodyOf<'POST /pentests/{pentest_id}/assets/scope'>[] = [
  { value: 'example.com', scope: 'in_scope' },
  { value: '*.example.com', scope: 'in_scope' },
  { value: 'pay.example.com', scope: 'out_of_scope' },
];

export const phases: Record<string, BodyOf<'PATCH /pentests/{pentest_id}/phases/{phase_id}'>> = {
  Scoping: { status: 'done', notes: 'Authorization signed and test accounts received.' },
  Reconnaissance: { status: 'done' },
  Enumeration: { status: 'done' },
  'Vulnerability analysis': { status: 'done' },
  Exploitation: { status: 'in_progress', notes: 'The client was told of the SQL injection on the day.' },
};

export const files = [
  {
    path: 'rules-of-engagement.md',
    content: `# Rules of engagement

- Test from ${engagement.starts_on} to ${engagement.ends_on}, between 06:00 and 23:00.
- Leave the payment gateway (192.0.2.240/28, pay.example.com) and port 9100 alone.
- Read no more customer data than a proof needs.
- Report a critical finding to soc@example.com within an hour.
`,
  },
  {
    path: 'test-accounts.csv',
    content: 'account,role,customer\ntest-a@example.com,customer,1041\ntest-b@example.com,customer,1042\n',
  },
];
