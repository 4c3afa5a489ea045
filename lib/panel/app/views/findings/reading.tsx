import type { JSX } from 'preact';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { formatCount } from '../../ui/format.ts';
import { CodeBlock, Facts } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Badge, Time, Word } from '../../ui/status.tsx';
import { RetestResult } from '../retests/result.tsx';
import { EvidenceSection, WithEvidence } from './evidence.tsx';
import type { EvidenceStore } from './evidence-store.ts';
import { LABELS, MARKDOWN_FIELDS } from './fields.ts';
import type { Finding } from './versions.ts';
import './findings.css';

const LOCATIONS_SHOWN = 500;

function Properties({ finding }: { finding: Finding }): JSX.Element {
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
          ['Retest result', finding.retest_result && <RetestResult key="result" finding={finding} />],
          [
            'Original',
            finding.retest_of && <a href={findingHref(pentest_id, finding.retest_of)}>{finding.ref}</a>,
          ],
          [
            'CVSS',
            cvss_vector && (
              <>
                <strong>{cvss_score?.toFixed(1)}</strong> <small>{cvss_vector}</small>
              </>
            ),
          ],
          [
            LABELS.affected_asset,
            asset && <a href={engagementHref(pentest_id, 'assets', { q: asset.slice(0, 500) })}>{asset}</a>,
          ],
          [LABELS.cwe, finding.cwe],
          [LABELS.tags, tags.length > 0 && <div class="finding-tags">{tagLinks}</div>],
          [LABELS.assignee, finding.assignee],
          [LABELS.source, finding.source],
          [
            'Created',
            <>
              <Time at={finding.created_at} /> by {finding.created_by}
            </>,
          ],
          ['Updated', finding.updated_at !== finding.created_at && <Time at={finding.updated_at} />],
        ]}
      />
    </div>
  );
}

interface ReadingProps {
  finding: Finding;
  store: EvidenceStore;
  takesEvidence: boolean;
}

export function Reading({ finding, store, takesEvidence }: ReadingProps): JSX.Element {
  const { locations } = finding;
  const written = MARKDOWN_FIELDS.filter((name) => finding[name]?.trim());
  return (
    <div class="finding-reading">
      <h2 class="finding-heading">{finding.title}</h2>
      <Properties finding={finding} />
      <div class="stack finding-text">
        {written.length === 0 && <p class="muted">Nothing is written yet.</p>}
        <WithEvidence store={store}>
          {written.map((name) => (
            <section key={name} class="stack finding-section">
              <h2>{LABELS[name]}</h2>
              <Markdown text={finding[name] ?? ''} />
            </section>
          ))}
        </WithEvidence>
        {locations.length > 0 && (
          <section class="stack finding-section">
            <h2>{LABELS.locations}</h2>
            <CodeBlock>{locations.slice(0, LOCATIONS_SHOWN).join('\n')}</CodeBlock>
            {locations.length > LOCATIONS_SHOWN && (
              <small>
                The first {LOCATIONS_SHOWN} of {formatCount(locations.length)}
              </small>
            )}
          </section>
        )}
        <EvidenceSection store={store} editable={takesEvidence} />
      </div>
    </div>
  );
}
