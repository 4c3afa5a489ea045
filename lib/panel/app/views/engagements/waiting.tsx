import type { JSX } from 'preact';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { plural } from '../../ui/format.ts';
import { ACCEPTED } from '../findings/statuses.ts';
import type { Summary } from './charts.tsx';

type Kind = keyof Summary['triage'];

const NAMES: Record<Kind, [one: string, many: string]> = {
  drafts: ['draft', 'drafts'],
  occurrences: ['place of an earlier finding', 'places of earlier findings'],
  proposals: ['proposal from an agent', 'proposals from agents'],
  in_review: ['finding in review', 'findings in review'],
  unapproved: [
    'finding kept out of the report until approved',
    'findings kept out of the report until approved',
  ],
};

/** Where each kind of waiting work is done. */
export function waitingHrefs(pentestId: number): Record<Kind, string> {
  const findings = (query: Record<string, string>): string => engagementHref(pentestId, 'findings', query);
  return {
    drafts: engagementHref(pentestId, 'triage'),
    occurrences: engagementHref(pentestId, 'triage', { tab: 'places' }),
    proposals: engagementHref(pentestId, 'proposals'),
    in_review: findings({ review: 'in_review' }),
    unapproved: findings({ status: ACCEPTED, review: 'writing,in_review' }),
  };
}

export function Waiting({ triage }: Pick<Summary, 'triage'>): JSX.Element | null {
  const hrefs = waitingHrefs(usePentest().id);
  const kinds = (Object.keys(NAMES) as Kind[]).filter((kind) => triage[kind] > 0);
  if (kinds.length === 0) return null;
  return (
    <section class="card row overview-waiting">
      <h2>Waiting for a person</h2>
      <ul class="row" aria-label="Waiting for a person">
        {kinds.map((kind) => (
          <li key={kind}>
            <a href={hrefs[kind]}>{plural(triage[kind], ...NAMES[kind])}</a>
          </li>
        ))}
      </ul>
    </section>
  );
}
