import { nameIn } from '../fields/values.ts';
import type { Resource } from '../operations/resources.ts';
import type { Named, Names } from './names.ts';
import { fieldsSent, wordings } from './wording.ts';

export const OPERATOR = '(operator)';
/** Begins the summary of a request that waits for a person. */
export const PROPOSE = 'Propose: ';
/** A sentence spells out this many items of a list, and counts the rest. */
export const MAX_LISTED = 3;

export interface Entry {
  user_id: number | null;
  username: string;
  action: string;
  summary: string;
  path: string;
  details: Record<string, unknown>;
}

/** What each is called, and the details that name it. */
const THINGS: Record<Resource, [noun: string, ...details: string[]]> = {
  pentest: ['engagement', 'code'],
  phase: ['phase', 'name'],
  check: ['check', 'title'],
  asset: ['asset', 'value'],
  alias: ['alias', 'value'],
  observation: ['observation', 'value'],
  port: ['port'],
  range: ['range', 'cidr'],
  endpoint: ['API endpoint', 'method', 'path'],
  finding: ['finding', 'ref', 'title'],
  occurrence: ['place'],
  revision: ['revision'],
  comment: ['comment'],
  proposal: ['proposal', 'id'],
  attachment: ['file', 'name'],
  scan: ['scan', 'id'],
  task: ['target'],
  import: ['import', 'name'],
  nmap: ['nmap output', 'name'],
  edge: ['edge'],
  report: ['report'],
  waiver: ['waiver'],
  key: ['API key', 'name'],
  entry: ['write-up', 'title'],
  field: ['custom field', 'name'],
  link: ['collection', 'title'],
  template: ['report template', 'name'],
  invitation: ['invitation', 'id'],
  user: ['member', 'username'],
  org: ['organization', 'name'],
};

const FIELD_WORDS: Record<string, string> = {
  starts_on: 'start date',
  ends_on: 'end date',
  scan_windows: 'test windows',
  scans_paused: 'pausing of scans',
  review_required: 'need for review',
  require_second_factor: 'need for a second factor',
  restricted: 'restriction',
  cidr: 'addresses',
  cvss_vector: 'CVSS vector',
  cvss_score: 'CVSS score',
  cwe: 'CWE',
  tested: 'tested mark',
  in_report: 'printing',
  required: 'need for a value',
  replace: 'values',
  print_evidence: 'printed evidence',
};
/** The details whose values come from a vocabulary, such as `false_positive`. */
const WORD_DETAILS = new Set(['status', 'scope', 'state', 'review', 'retest_result']);
const INFINITIVES: Record<string, string> = {
  changed: 'change',
  deleted: 'delete',
  merged: 'merge',
  attached: 'attach',
};

function listOf(items: string[], most = MAX_LISTED): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return [shown.slice(0, -1).join(', '), shown.at(-1)].filter(Boolean).join(' and ');
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function phraseOf({ resource, name }: Pick<Named, 'resource' | 'name'>): string {
  if (resource === 'finding') return name;
  return `the ${THINGS[resource][0]} ${resource === 'comment' ? 'by ' : ''}${name}`;
}

function detailOf({ details }: Entry, field: string): string {
  const value = details[field] ?? '';
  if (Array.isArray(value)) return listOf(value.map(String));
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return WORD_DETAILS.has(field)
    ? String(value).replaceAll('_', ' ').replace('todo', '"to do"')
    : String(value);
}

/** `isSubject` says that the entry's details are about this thing. */
function oneThing(entry: Entry, { inPath }: Names, resource: Resource, isSubject: boolean): string {
  const [noun, ...fields] = THINGS[resource];
  const fromDetails = fields
    .filter((field) => isSubject && entry.details[field])
    .map((field) => (field === 'title' ? `"${entry.details.title}"` : entry.details[field]));
  const name = inPath.find((named) => named.resource === resource)?.name ?? fromDetails.join(' ');
  return name ? phraseOf({ resource, name }) : `${/^([aeiouA]|nmap)/.test(noun) ? 'an' : 'a'} ${noun}`;
}

function chosenThings({ details }: Entry, { chosen }: Names, resource: Resource): string {
  const named = chosen.filter((each) => each.resource === resource);
  if (named.length > 0 || resource === 'pentest') return listOf(named.map(phraseOf));
  const [noun] = THINGS[resource];
  const ids = details[`${resource}_ids`] ?? details.from;
  return Array.isArray(ids) ? counted(ids.length, noun) : `${noun}s`;
}

function wordsFor(field: string): string {
  const custom = nameIn(field);
  return FIELD_WORDS[field] ?? (custom ? `${custom} field` : field.replace(/_id$/, '')).replaceAll('_', ' ');
}

/** Empty if it is unknown. */
function fill(entry: Entry, names: Names, placeholder: string, subject: string | undefined): string {
  const fields = fieldsSent(entry);
  if (placeholder === 'fields') {
    const words = fields.map(wordsFor);
    return words.length > 0 ? `the ${listOf(words.sort(), 6)}` : '';
  }
  if (placeholder === 'to') return fields.length === 1 ? detailOf(entry, fields[0] ?? '') : '';
  if (placeholder === 'nodes') return names.chosen.length === 2 ? listOf(names.chosen.map(phraseOf)) : '';
  if (placeholder.startsWith('.')) return detailOf(entry, placeholder.slice(1));
  if (placeholder.startsWith('#')) {
    const [field = '', noun = ''] = placeholder.slice(1).split(':');
    const count = entry.details[field];
    return typeof count === 'number' ? counted(count, noun) : '';
  }
  return placeholder in THINGS
    ? oneThing(entry, names, placeholder as Resource, placeholder === subject)
    : chosenThings(entry, names, placeholder.slice(0, -1) as Resource);
}

/** Who did what to which thing. Without `names`, it says what the entry's details allow. */
export function sentenceOf(entry: Entry, names: Names = { inPath: [], chosen: [] }): string {
  const { user_id, username, action, summary, path, details } = entry;
  const who = user_id === null && username === OPERATOR ? 'The operator' : username;
  const wording = wordings[action];
  if (!wording) return `${who} made a change: ${summary}`;

  const lastId = path.match(/\d+/g)?.at(-1) ?? '';
  let template =
    typeof wording === 'string'
      ? wording
      : wording({ details, lastId, onSelf: path.endsWith(`/${user_id}`) });
  if (summary.startsWith(PROPOSE))
    template = template.replace(/^\w+/, (verb) => `proposed to ${INFINITIVES[verb]}`);
  const subject = template.match(/(?<=\{)\w+(?=\})/g)?.find((word) => word in THINGS);
  // Each part is filled once, so that brackets and braces in a name stay text.
  const parts = template.split(/[[\]]/).map((part, at) => {
    const pieces = part.split(/[{}]/).map((piece, n) => (n % 2 ? fill(entry, names, piece, subject) : piece));
    const isOptional = at % 2 === 1;
    return isOptional && pieces.some((piece, n) => n % 2 && !piece) ? '' : pieces.join('');
  });
  return `${who} ${parts.join('')}`;
}
