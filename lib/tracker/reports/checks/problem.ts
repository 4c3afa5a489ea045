import type { ReportContent } from '../content/read.ts';
import type { TemplateSummary } from '../word/template-file.ts';
import type { ReportCheck } from './schemas.ts';

/** What the checks look at. */
export interface Checked {
  content: ReportContent;
  template: TemplateSummary;
}

export interface Place {
  name: string;
  /** The panel's page on which to mend it, as the part after `#`. */
  path: string;
  findingId?: number;
}

/** What a check has found. Whatever it holds besides `basis`, `lines` and `secrets` is shown to the caller. */
export interface Problem {
  kind: ReportCheck['kind'];
  message: string;
  places: [Place, ...Place[]];
  quote?: string;
  count?: number;
  /** What it is about, exactly. A waiver ends when this changes, so it holds no id, which an import changes. */
  basis: unknown[];
  /** More of the basis, in any order and with repeats. */
  lines?: string[];
  /** The values that no quote and no waiver's reason may repeat. */
  secrets?: string[];
}

/** By digest, the gravest kinds first. */
export type Problems = Map<string, Problem>;

export function engagementPlace(pentestId: number, view: string, name: string): Place {
  return { name, path: `/engagements/${pentestId}/${view}` };
}

export function findingPlace(pentestId: number, { id, ref }: { id: number; ref: string }, part = ''): Place {
  return { ...engagementPlace(pentestId, `findings/${id}`, part ? `${ref}, ${part}` : ref), findingId: id };
}

export function keyOf({ name, path }: Place): string {
  return `${path} ${name}`;
}

/** Such as "1 draft" or "3 drafts". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
