import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { plural } from '../../ui/format.ts';
import { Card } from '../../ui/layout.tsx';
import type { Summary } from '../engagements/charts.tsx';
import { waitingHrefs } from '../engagements/waiting.tsx';
import { ACCEPTED } from '../findings/statuses.ts';
import './report.css';

const HOST_KINDS = 'ip,domain';

interface Counts extends Summary {
  hostsInScope: number;
  undecidedHosts: number;
}

async function count(pentest_id: number): Promise<Counts> {
  async function hosts(effective_scope: string): Promise<number> {
    const query = { kind: HOST_KINDS, effective_scope, page_size: 1 };
    return (await api.call('GET /pentests/{pentest_id}/assets', { pentest_id, query })).total;
  }
  const [summary, hostsInScope, undecidedHosts] = await Promise.all([
    api.call('GET /pentests/{pentest_id}/summary', { pentest_id }),
    hosts('in_scope'),
    hosts('undecided'),
  ]);
  return { ...summary, hostsInScope, undecidedHosts };
}

function LeftOut({ counts, severity, triage, undecidedHosts }: Counts): JSX.Element | null {
  const { id } = usePentest();
  const hrefs = waitingHrefs(id);
  const groups: [count: number, name: string, href: string, why: string][] = [
    [triage.drafts, 'draft', hrefs.drafts, 'A draft is printed once a person has accepted it.'],
    [
      triage.occurrences,
      'waiting place',
      hrefs.occurrences,
      'What a later scan says of a finding is printed once a person has confirmed it.',
    ],
    [triage.unapproved, 'unapproved finding', hrefs.unapproved, 'This engagement requires review.'],
    [
      triage.proposals,
      'proposal',
      hrefs.proposals,
      'An agent’s change counts once a person has accepted it.',
    ],
    [
      counts.findings - severity.total,
      'false positive',
      engagementHref(id, 'findings', { status: 'false_positive' }),
      'What was dismissed is never printed.',
    ],
    [
      undecidedHosts,
      'undecided host',
      engagementHref(id, 'assets', { kind: HOST_KINDS, effective_scope: 'undecided' }),
      'The appendix lists only hosts in scope.',
    ],
  ];
  const shown = groups.filter(([total]) => total > 0);
  if (shown.length === 0) return null;
  return (
    <Card title="Left out">
      <ul class="rows report-left-out" aria-label="Left out">
        {shown.map(([total, name, href, why]) => (
          <li key={name} class="row">
            <a href={href}>{plural(total, name)}</a>
            <span class="muted">{why}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Included({ severity_without_drafts, triage, hostsInScope }: Counts): JSX.Element {
  const { id, review_required } = usePentest();
  const delivered = severity_without_drafts.total - triage.unapproved;
  const selection = { status: ACCEPTED, review: review_required ? 'approved' : undefined };
  return (
    <Card title="Contents">
      <p>
        The report has{' '}
        {delivered === 0 ? (
          'no findings'
        ) : (
          <a href={engagementHref(id, 'findings', selection)}>
            {plural(delivered, review_required ? 'approved finding' : 'finding')}
          </a>
        )}
        .
      </p>
      <p class="muted">
        It also has the engagement's description, scope, phases and coverage, and an appendix of the hosts in
        scope and their open ports. Notes, comments, tags, assignees and the team's files stay out.
      </p>
      {hostsInScope === 0 && (
        <Notice tone="warn">
          <p>
            No known host is in <a href={engagementHref(id, 'scope')}>scope</a>, so the appendix is empty.
          </p>
        </Notice>
      )}
    </Card>
  );
}

export function Contents(): JSX.Element {
  const { id } = usePentest();
  return (
    <Loaded load={useLoad(() => count(id), [id], { onFocus: true })}>
      {(counts) => (
        <>
          <Included {...counts} />
          <LeftOut {...counts} />
        </>
      )}
    </Loaded>
  );
}
