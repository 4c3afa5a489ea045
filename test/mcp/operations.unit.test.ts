import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { api } from '../../lib/client/served-operations.ts';
import { tools } from '../../mcp/tools/index.ts';

// `~` stands for /pentests/{pentest_id}.
const leftOut = {
  'An admin moves a whole engagement': 'GET ~/export, POST /pentests/import',
  'Sign-in, keys, passwords, membership and oversight are not for agents': `
    GET /bootstrap, POST /bootstrap, POST /session, DELETE /session, POST /session/org, POST /account/password,
    POST /session/code, GET /account/second-factor, POST /account/second-factor, POST /account/second-factor/confirm,
    POST /account/second-factor/recovery-codes, POST /account/second-factor/disable,
    GET /orgs, POST /orgs, PATCH /orgs/{org_id}, DELETE /orgs/{org_id}, GET /orgs/{org_id}/members,
    POST /orgs/{org_id}/members, PATCH /orgs/{org_id}/members/{user_id}, DELETE /orgs/{org_id}/members/{user_id},
    GET /orgs/{org_id}/invitations, POST /orgs/{org_id}/invitations, DELETE /orgs/{org_id}/invitations/{invitation_id},
    GET ~/members, POST ~/members, PATCH ~/members/{user_id}, DELETE ~/members/{user_id},
    POST /invitations/preview, POST /invitations/accept, POST /invitations/sign-in, POST /session/invitation,
    GET /api-keys/{key_id}/descendants,
    GET /api-keys, POST /api-keys, DELETE /api-keys/{key_id}, GET /audit,
    GET /org/intel-links, POST /org/intel-links, DELETE /org/intel-links/{link_id}`,
  'Single sign-on needs a person at a browser': `
    POST /single-sign-on, POST /single-sign-on/session, POST /single-sign-on/invitation,
    GET /account/identity, POST /account/identity/start, PUT /account/identity, DELETE /account/identity`,
  'A person destroys, and answers for it': `
    GET ~/destruction, GET /orgs/{org_id}/destruction, GET /destructions, GET /destructions/record.html,
    GET /destructions/receipt.html`,
  'The lead sets the rules, dates and plan that an agent works under': `
    POST /pentests, PATCH ~, PUT /org/rt-instructions, DELETE /org/rt-instructions, PUT ~/rt-instructions,
    DELETE ~/rt-instructions, POST ~/phases, PATCH ~/phases/{phase_id}, DELETE ~/phases/{phase_id},
    POST ~/scan-coverage/mark, POST ~/retest,
    POST /org/fields, PATCH /org/fields/{field_id}, DELETE /org/fields/{field_id}`,
  "Accepting, restoring and undoing are a person's work": `
    POST /proposals/{proposal_id}/accept, POST ~/proposals/bulk, GET /proposals/{proposal_id}/download,
    POST /findings/{finding_id}/restore, POST /findings/{finding_id}/revisions/{revision_id}/restore,
    DELETE ~/imports/{import_id}`,
  'A person chooses which secrets the client reads': [
    'reproduction',
    'occurrences/{occurrence_id}',
    'attachments/{attachment_id}',
  ]
    .flatMap((piece) => ['GET', 'PATCH'].map((method) => `${method} /findings/{finding_id}/${piece}/printed`))
    .join(),
  'A person waives checks, and issues and sends a report': `
    POST ~/report/waivers, DELETE ~/report/waivers/{waiver_id}, POST ~/reports, GET ~/reports,
    GET ~/reports/{report_id}/download`,
  'An agent captions evidence as it uploads it': 'PATCH /findings/{finding_id}/attachments/{attachment_id}',
  'An agent attaches each file to a finding that exists': 'POST ~/uploads',
  'A person reads and approves what reaches other clients': `
    POST /library, GET /library/{entry_id}, PATCH /library/{entry_id}, DELETE /library/{entry_id},
    GET /findings/{finding_id}/library-preview, POST /findings/{finding_id}/library`,
  'An agent deletes nothing': `
    DELETE ~, DELETE /assets/{asset_id}, DELETE ~/assets/by-value, DELETE /assets/{asset_id}/aliases/{alias_id},
    POST ~/assets/bulk-delete,
    DELETE /observations/{observation_id}, POST /assets/{asset_id}/demote, DELETE /api-endpoints/{endpoint_id},
    DELETE /findings/{finding_id}, DELETE /findings/{finding_id}/attachments/{attachment_id},
    DELETE /findings/{finding_id}/comments/{comment_id}, DELETE /edges/{edge_id}, DELETE ~/scans, DELETE ~/scans/{scan_id}`,
  'Scope changes only through narrow_scope and widen_scope': `
    POST ~/ip-ranges, POST ~/ip-ranges/apply, PATCH ~/ip-ranges/{range_id}, DELETE ~/ip-ranges/{range_id},
    POST ~/assets/scope, POST ~/scope/list, POST ~/assets/promote`,
  'An agent records observations, and people curate the inventory from them': `
    POST /assets/{asset_id}/aliases, PATCH /observations/{observation_id}, POST /edges`,
  'A tool uses the general or bulk form': `
    POST ~/observations, PATCH ~/checks/{check_id}, POST /assets/{asset_id}/api-endpoints, POST ~/nmap,
    PATCH /findings/{finding_id}/occurrences/{occurrence_id}`,
  'A tool gives the same facts by another route': `
    GET /assets, GET /observations, GET /findings, GET /assets/{asset_id}/observations,
    GET /observations/{observation_id}, GET /assets/{asset_id}/aliases, GET /org/rt-instructions, GET ~/phases,
    GET ~/severity, GET ~/triage, GET ~/coverage, GET ~/ip-ranges/{range_id}, GET ~/assets/ranges, GET /cvss/score`,
  'Exports, originals and whole-engagement views are for people, and too large for a model': `
    GET ~/remediation.xlsx, GET ~/remediation.csv, GET ~/findings.csv,
    GET ~/findings.xlsx, GET /findings.xlsx, GET ~/scope/targets, GET ~/range-map, GET ~/range-map/branch, GET ~/scan-coverage/by-range, GET ~/imports,
    GET ~/imports/{import_id}/download, GET ~/nmap, GET /nmap/{nmap_id}, GET ~/report.html`,
  'Word files are for people': `
    GET ~/report.docx, GET /org/report-template, PUT /org/report-template, DELETE /org/report-template,
    GET /org/report-template/download, GET /org/report-template/starter, GET ~/report.pdf,
    GET /org/report-templates, POST /org/report-templates, PUT /org/report-templates/{template_id},
    PATCH /org/report-templates/{template_id}, DELETE /org/report-templates/{template_id},
    GET /org/report-templates/{template_id}/download, GET ~/report/template, PUT ~/report/template`,
  'These hold recorded headers, with their cookies and tokens': `
    GET /assets/{asset_id}/api-endpoints/openapi, GET /api-endpoints/{endpoint_id}/curl`,
  "The team's folders may hold contracts and credentials; an agent's files are evidence": [
    '~',
    '/assets/{asset_id}',
  ]
    .map(
      (
        base,
      ) => `GET ${base}/files, DELETE ${base}/files, POST ${base}/files/folders, POST ${base}/files/upload,
      GET ${base}/files/download, GET ${base}/files/read, PUT ${base}/files/write, POST ${base}/files/reveal,
      POST ${base}/files/move, GET ${base}/files/zip`,
    )
    .join(),
  'The proxy uses this itself, to keep the pin': 'GET /api-endpoints/{endpoint_id}',
  'These describe the server, not an engagement': 'GET /health, GET /ready, GET /openapi.json',
};

test('every operation is covered by a tool, or left out for a reason', () => {
  const covered = new Set(tools.flatMap(({ routes }) => routes));
  const omitted = Object.values(leftOut)
    .flatMap((routes) => routes.split(','))
    .map((route) => route.trim().replace('~', '/pentests/{pentest_id}'));
  const all = Object.values(api).flatMap((operations) => operations.map(({ route }) => route));
  expect([...covered, ...omitted].sort()).toEqual(all.sort());
});

test('a tool that claims only to read uses only GET', () => {
  const readers = tools.filter(({ writes }) => !writes || writes.unlessReadOnly);
  expect(readers.flatMap(({ routes }) => routes).filter((route) => !route.startsWith('GET '))).toEqual([]);
});

test('there are at most 40 tools, which some clients cannot exceed', () => {
  expect(tools.length).toBeLessThanOrEqual(40);
});

test('the manual names every tool', () => {
  const manual = readFileSync(new URL('../../docs/reference/mcp.md', import.meta.url), 'utf8');
  expect(tools.map(({ name }) => name).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
