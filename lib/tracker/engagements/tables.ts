// Every table of the tracker is in one of these lists, and a test fails for one that is not.

const OWN = 'pentest_id = $1';

function through(column: string, parent: string): string {
  return `${column} in (select id from tracker_${parent} where ${OWN})`;
}

/**
 * What an engagement consists of, each table after those that its foreign keys lead to. The condition
 * picks the rows of the engagement whose id is `$1`.
 */
export const engagementTables = {
  pentests: 'id = $1',
  phases: OWN,
  scans: OWN,
  scan_tasks: OWN,
  scan_outputs: through('task_id', 'scan_tasks'),
  imports: OWN,
  assets: OWN,
  aliases: OWN,
  observations: OWN,
  ports: OWN,
  sightings: OWN,
  ip_ranges: OWN,
  name_addresses: OWN,
  scan_coverage: OWN,
  probes: OWN,
  checks: OWN,
  api_endpoints: OWN,
  files: OWN,
  findings: OWN,
  attachments: OWN,
  occurrences: OWN,
  results: through('occurrence_id', 'occurrences'),
  finding_rules: OWN,
  rule_texts: through('rule_id', 'finding_rules'),
  revisions: through('finding_id', 'findings'),
  revision_places: through('occurrence_id', 'occurrences'),
  comments: through('finding_id', 'findings'),
  proposals: OWN,
  edges: OWN,
  report_waivers: OWN,
  reports: OWN,
  report_files: through('report_id', 'reports'),
  audit_log: OWN,
} as const;

/** A table's name without `tracker_`. */
export type EngagementTable = keyof typeof engagementTables;

/** These belong to a user, an organization or the server, even where a row names an engagement. */
export const otherTables = [
  'api_keys',
  'custom_fields',
  'destructions',
  'idempotency_keys',
  'intel_links',
  'invitations',
  'library_entries',
  'loose_files',
  'members',
  'orgs',
  'pentest_members',
  'recovery_codes',
  'report_templates',
  'sessions',
  'sign_on_attempts',
  'user_identities',
  'users',
];
