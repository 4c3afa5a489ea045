import type { JSX } from 'preact';
import type { Proposal } from '../../../../../tracker/findings/proposals/schemas.ts';
import { useLoad } from '../../../data/load.ts';
import { Loaded } from '../../../ui/feedback.tsx';
import { Word } from '../../../ui/status.tsx';
import { WithEvidence } from '../evidence.tsx';
import { useStoredEvidence } from '../evidence-store.ts';
import { PlacesPreview } from '../places/preview.tsx';
import { WriteUp } from '../reading.tsx';
import { publishes } from '../statuses.ts';
import { type Finding, readFinding } from '../versions.ts';

function acceptsFinding({ changes }: Proposal): boolean {
  return changes.some(({ field, before, after }) => field === 'status' && publishes(before, after));
}

/** Confirming a place of a dismissed finding reopens the finding. */
function reopens({ changes }: Proposal, { status }: Finding): boolean {
  return (
    status === 'false_positive' &&
    changes.some(
      ({ field, after }) => field.startsWith('state at ') && (after === 'confirmed' || after === 'fixed'),
    )
  );
}

interface EffectProps {
  proposal: Proposal;
  onShown(): void;
}

function Details({ proposal, finding, onShown }: EffectProps & { finding: Finding }): JSX.Element {
  const store = useStoredEvidence(finding.id);
  const isPublished = acceptsFinding(proposal) || reopens(proposal, finding);
  const proposed: Finding = {
    ...finding,
    ...Object.fromEntries(proposal.changes.map(({ field, after }) => [field, after])),
  };
  const heading = isPublished ? 'What it puts in the report' : 'The places as they are now';
  return (
    <section class="stack" aria-label={`${heading}: proposal ${proposal.id}`}>
      <h3>{heading}</h3>
      <WithEvidence store={store}>
        {isPublished && (
          <>
            <div class="row">
              <Word value={proposed.severity} /> <strong>{proposed.title}</strong>
            </div>
            <WriteUp finding={proposed} store={store} takesEvidence={false} isProposed />
          </>
        )}
        <PlacesPreview
          finding={finding}
          onShown={onShown}
          ids={proposal.kind === 'occurrences' ? proposal.occurrence_ids : undefined}
        />
      </WithEvidence>
    </section>
  );
}

/** The text, places and evidence that accepting a proposal would put in the report, which its changes do not show. */
export function Effect(props: EffectProps): JSX.Element {
  const load = useLoad(() => readFinding(props.proposal.finding_id), [], { once: true });
  return <Loaded load={load}>{({ finding }) => <Details {...props} finding={finding} />}</Loaded>;
}

export function hasEffect(proposal: Proposal): boolean {
  const { kind, changes } = proposal;
  return (
    kind === 'occurrences' || changes.some(({ field }) => field === 'locations') || acceptsFinding(proposal)
  );
}
