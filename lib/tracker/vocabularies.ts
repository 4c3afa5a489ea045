// Kept apart from the schemas, so that the panel can list these without bundling a validator.

export const pentestStatuses = ['planning', 'active', 'reporting', 'completed', 'archived'] as const;
export const weekdays = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export const phaseStatuses = ['not_started', 'in_progress', 'done', 'skipped'] as const;
/** How a search result matches, the best first. */
export const searchMatches = ['exact', 'host', 'prefix', 'text'] as const;

export const checkStatuses = ['todo', 'in_progress', 'passed', 'failed', 'not_applicable'] as const;
export const assetKinds = ['domain', 'ip', 'url', 'api', 'mobile'] as const;
export const reachabilities = ['unknown', 'up', 'down', 'filtered'] as const;
export const scopes = ['undecided', 'in_scope', 'out_of_scope'] as const;
export const observationKinds = [
  'note',
  'subdomain',
  'ip',
  'url',
  'technology',
  'dns_record',
  'certificate',
  'email',
  'api',
  'mobile',
] as const;
export const protocols = ['tcp', 'udp', 'sctp', 'ip'] as const;
export type Protocol = (typeof protocols)[number];
export const portStates = [
  'open',
  'closed',
  'filtered',
  'unfiltered',
  'open|filtered',
  'closed|filtered',
  'unknown',
] as const;
export const findingStatuses = ['open', 'draft', 'fixed', 'accepted_risk', 'false_positive'] as const;
export const retestResults = ['not_retested', 'fixed', 'partly_fixed', 'not_fixed'] as const;
export const reviewStates = ['writing', 'in_review', 'approved'] as const;
export const occurrenceStates = ['proposed', 'confirmed', 'false_positive', 'fixed'] as const;
/** Why an occurrence waits for a person. */
export const waitingReasons = [
  'new_place',
  'found_again',
  'still_there',
  'later_evidence',
  'port_closed',
] as const;
export const proposalKinds = [
  'edit',
  'delete',
  'merge',
  'occurrences',
  'attach',
  'caption',
  'detach',
] as const;
export const proposalStatuses = ['pending', 'accepted', 'rejected'] as const;
export const fieldHolders = ['finding', 'engagement'] as const;
export const fieldTypes = ['text', 'markdown', 'choice', 'number', 'date'] as const;
export const changeKinds = ['new', 'changed', 'gone', 'not_scanned', 'unchanged'] as const;
export const scanStatuses = ['queued', 'running', 'completed', 'failed', 'cancelled', 'skipped'] as const;
export const taskStatuses = scanStatuses;
export const stages = ['discovery', 'ports', 'services'] as const;

/** How long an invitation lasts. */
export const INVITATION_DAYS = { usual: 7, most: 30 } as const;

/** Names the organization that a request is meant for, by its id. */
export const ORG_HEADER = 'Parapet-Organization';

/** When a repeated `Idempotency-Key` is refused: the status of the first reply, and the id in it. */
export const FIRST_STATUS_HEADER = 'Parapet-First-Status';
export const FIRST_ID_HEADER = 'Parapet-First-Id';

export const MARKDOWN_FIELDS = [
  'description',
  'impact',
  'reproduction',
  'remediation',
  'references',
] as const;

/** How much of a place's evidence a report prints. */
export const evidencePrintings = ['excerpt', 'whole', 'none'] as const;
export type EvidencePrinting = (typeof evidencePrintings)[number];

/** What the checks of a report find, the gravest first. */
export const reportCheckKinds = [
  'secret',
  'other_engagement',
  'out_of_scope',
  'leftover',
  'broken_picture',
  'empty',
  'template',
  'cut',
  'unapproved',
  'waiting',
] as const;
export const issuedFormats = ['docx', 'pdf', 'html', 'xlsx', 'csv'] as const;
