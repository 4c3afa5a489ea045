import type { BodyOf } from '../../../lib/client/tracker.ts';

export const PORTAL = 'https://portal.example.com/app';
export const API = 'https://api.example.com/v2';
const DRIVER_APP = 'com.example.driver';

export const assets: BodyOf<'POST /pentests/{pentest_id}/assets'>[] = [
  ...['www', 'portal', 'api', 'edi', 'legacy', 'staging'].map((name) => ({
    kind: 'domain' as const,
    value: `${name}.example.com`,
  })),
  { kind: 'url', value: PORTAL, scope: 'in_scope', reachability: 'up', notes: 'The customer portal.' },
  {
    kind: 'api',
    value: API,
    scope: 'in_scope',
    reachability: 'up',
    notes: 'Serves the portal and the driver app.',
  },
  {
    kind: 'mobile',
    value: DRIVER_APP,
    scope: 'in_scope',
    notes: 'Android build 4.12.0, supplied by the client.',
  },
];

export const aliases = [
  { asset: '192.0.2.11', value: 'customers.example.com' },
  { asset: '192.0.2.30', value: 'remote.example.com' },
];

export const observations: BodyOf<'POST /pentests/{pentest_id}/observations'>[] = [
  { asset: PORTAL, kind: 'url', value: `${PORTAL}/login`, source: 'burp' },
  { asset: PORTAL, kind: 'url', value: `${PORTAL}/shipments`, source: 'burp' },
  {
    asset: PORTAL,
    kind: 'url',
    value: `${PORTAL}/admin`,
    source: 'ffuf',
    notes: 'Answers 403 to both test accounts.',
  },
  { asset: API, kind: 'url', value: `${API}/openapi.json`, source: 'ffuf' },
];

export const endpoints = {
  asset: API,
  items: [
    { method: 'POST', path: '/sessions', summary: 'Sign in', tested: true },
    { method: 'GET', path: '/shipments', summary: 'Search shipments', auth: 'Bearer token', tested: true },
    {
      method: 'POST',
      path: '/shipments',
      summary: 'Book a shipment',
      auth: 'Bearer token',
      content_type: 'application/json',
      request_body: '{"depot":"north","weight_kg":120}',
    },
    { method: 'DELETE', path: '/shipments/{id}', summary: 'Cancel a shipment', auth: 'Bearer token' },
    { method: 'GET', path: '/invoices/{id}', summary: 'Read an invoice', auth: 'Bearer token', tested: true },
    { method: 'PUT', path: '/webhooks/{id}', summary: 'Change a webhook', auth: 'Bearer token' },
  ],
};

/** `share` of each asset's checks are done, and those whose refs are in `failed` found something. */
export const checks: { asset: string; share: number; failed?: string[] }[] = [
  { asset: PORTAL, share: 0.7, failed: ['WSTG-INPV-02', 'WSTG-INPV-05', 'WSTG-IDNT-04'] },
  { asset: API, share: 0.6, failed: ['API1:2023'] },
  { asset: DRIVER_APP, share: 0.25 },
  { asset: 'example.com', share: 1 },
  { asset: '198.51.100.31', share: 1, failed: ['IP-07'] },
];

export const edges: {
  from: { asset: string } | { finding: string };
  to: string;
  kind: string;
  note?: string;
}[] = [
  { from: { asset: PORTAL }, to: API, kind: 'calls' },
  { from: { asset: DRIVER_APP }, to: API, kind: 'calls' },
  { from: { asset: PORTAL }, to: '198.51.100.31', kind: 'stores_sessions_in' },
  {
    from: { finding: 'SQL injection in shipment search' },
    to: '198.51.100.32',
    kind: 'exposes',
    note: 'The injected query runs on this database.',
  },
];
