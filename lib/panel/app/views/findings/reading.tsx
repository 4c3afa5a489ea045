import type { ComponentChildren, JSX } from 'preact';
import { useCustomFields } from '../../data/custom-fields.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { Facts } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Badge, Time, Word } from '../../ui/status.tsx';
import { customFacts, customProse } from '../fields/reading.ts';
import { Author } from './author.tsx';
import { EvidenceSection, WithEvidence } from './evidence.tsx';
import type { EvidenceStore } from './evidence-store.ts';
import { LABELS, MARKDOWN_FIELDS } from './fields.ts';
import { PrintedSteps } from './printed.tsx';
import { RetestResult } from './retest-result.tsx';
import type { Finding } from './versions.ts';
import './findings.css';

function Properties({
  finding,
  reviewControls,
}: Pick<ReadingProps, 'finding' | 'reviewControls'>): JSX.Element {
  const { pentest_id, affected_asset: asset, cvss_score, cvss_vector } = finding;
  const tags = finding.tags
    .split(',')
    .map((tag) => tag.trim())
    .filter(Boolean);
  const tagLinks = tags.map((tag) => (
    <a key={tag} href={engagementHref(pentest_id, 'findings', { tag })}>
      <Badge>{tag}</Badge>
    </a>
  ));
  return (
    <div class="finding-properties">
      <Facts
        facts={[
          [LABELS.severity, <Word key="severity" value={finding.severity} />],
          [LABELS.status, <Word key="status" value={finding.status} />],
          [
            'Review',
            <>
              <Word value={finding.review} /> {finding.approved_by && `by ${finding.approved_by}`}
              {reviewControls}
            </>,
          ],
          ['Retest result', finding.retest_result && <RetestResult key="result" finding={finding} />],
          [
            'Original',
            finding.retest_of && <a href={findingHref(pentest_id, finding.retest_of)}>{finding.ref}</a>,
          ],
          [
            'CVSS',
            cvss_score !== null && (
              <>
                <strong>{cvss_score.toFixed(1)}</strong> <small>{cvss_vector}</small>
              </>
            ),
          ],
          [
            LABELS.affected_asset,
            asset && <a href={engagementHref(pentest_id, 'assets', { q: asset.slice(0, 500) })}>{asset}</a>,
          ],
          [LABELS.cwe, finding.cwe],
          ...customFacts(useCustomFields('finding'), finding.fields),
          [LABELS.tags, tags.length > 0 && <div class="finding-tags">{tagLinks}</div>],
          [LABELS.assignee, finding.assignee],
          [LABELS.source, finding.source],
          [
            'Created',
            <>
              <Time at={finding.created_at} /> by{' '}
              <Author username={finding.created_by} key_name={finding.created_by_key} />
            </>,
          ],
          [
            'Updated',
            finding.updated_at !== finding.created_at && (
              <>
                <Time at={finding.updated_at} /> by{' '}
                <Author username={finding.updated_by} key_name={finding.updated_by_key} />
              </>
            ),
          ],
        ]}
      />
    </div>
  );
}

interface ReadingProps {
  finding: Finding;
  store: EvidenceStore;
  takesEvidence: boolean;
  /** Shown with the state of its review. */
  reviewControls?: ComponentChildren;
  /** Puts `children` beside the write-up, so that a long one does not push them out of sight. */
  sideBySide?: boolean;
  /** The sections below the write-up. */
  children: ComponentChildren;
}

/** The Markdown texts of a finding or a write-up that are not empty, each with its label. */
export function useWritten(
  writeUp: Pick<Finding, 'fields' | (typeof MARKDOWN_FIELDS)[number]>,
): [label: string, text: string][] {
  const own = MARKDOWN_FIELDS.map((name): [string, string] => [LABELS[name], writeUp[name] ?? '']);
  return [...own, ...customProse(useCustomFields('finding'), writeUp.fields)].filter(([, text]) =>
    text.trim(),
  );
}

/** The texts and attachments. It goes inside `WithEvidence`. */
export function WriteUp({
  finding,
  store,
  takesEvidence,
  isProposed,
}: Pick<ReadingProps, 'finding' | 'store' | 'takesEvidence'> & { isProposed?: true }): JSX.Element {
  const written = useWritten(finding);
  return (
    <div class="stack finding-text">
      {written.length === 0 && <p class="muted">Nothing is written yet.</p>}
      {written.map(([label, text], at) => (
        <section key={`${at} ${label}`} class="stack finding-section">
          <div class="row">
            <h2 class="grow">{label}</h2>
            {label === LABELS.reproduction && !isProposed && (
              <PrintedSteps key={finding.id} finding_id={finding.id} />
            )}
          </div>
          <Markdown text={text} />
        </section>
      ))}
      <EvidenceSection store={store} editable={takesEvidence} />
    </div>
  );
}

export function Reading({
  finding,
  store,
  takesEvidence,
  reviewControls,
  sideBySide,
  children,
}: ReadingProps): JSX.Element {
  return (
    <div class={`finding-reading ${sideBySide ? 'side-by-side' : ''}`}>
      <h2 class="finding-heading">{finding.title}</h2>
      <Properties finding={finding} reviewControls={reviewControls} />
      <div class="stack finding-text">
        <WithEvidence store={store}>
          <WriteUp finding={finding} store={store} takesEvidence={takesEvidence} />
          {children}
        </WithEvidence>
      </div>
    </div>
  );
}
