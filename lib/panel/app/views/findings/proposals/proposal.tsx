import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { inWords } from '../../../../../tracker/findings/field-names.ts';
import type { Proposal } from '../../../../../tracker/findings/proposals/schemas.ts';
import { api } from '../../../data/client.ts';
import { useCanEdit } from '../../../data/session.ts';
import { findingHref } from '../../../navigation/links.ts';
import { Notice } from '../../../ui/feedback.tsx';
import { SelectBox } from '../../../ui/select-box.tsx';
import type { Selection } from '../../../ui/selection.ts';
import { Time, Word } from '../../../ui/status.tsx';
import { Author } from '../author.tsx';
import { FieldChanges } from '../field-changes.tsx';
import { DownloadButton, type EvidenceProps, Picture } from '../picture.tsx';
import { Decide } from './decide.tsx';
import { Effect, hasEffect } from './effect.tsx';
import '../findings.css';

function ProposedFile({ proposal: { id, file: proposed } }: { proposal: Proposal }): JSX.Element | null {
  if (!proposed) return null;
  const file: EvidenceProps = {
    item: { id, ...proposed, caption: null },
    store: {
      read: async () => (await api.send('GET /proposals/{proposal_id}/download', { proposal_id: id })).blob(),
    },
  };
  return (
    <div class="row">
      <Picture {...file} caption={proposed.name} />
      <DownloadButton {...file} />
    </div>
  );
}

interface EntryProps {
  proposal: Proposal;
  namesFinding?: boolean;
  selection?: Selection<Proposal>;
}

export function ProposalEntry({ proposal, namesFinding, selection }: EntryProps): JSX.Element {
  const canEdit = useCanEdit();
  const { pentest_id, finding_id, finding_ref, summary, status, reason, outdated, decided_at } = proposal;
  const isPending = status === 'pending';
  const [shownEtag, setShownEtag] = useState<string | undefined>(undefined);
  const showsEffect = isPending && hasEffect(proposal);
  const name = `${finding_ref}: ${summary}`;
  return (
    <li aria-label={name}>
      {namesFinding && (
        <a href={findingHref(pentest_id, finding_id)}>
          {finding_ref} {proposal.finding_title}
        </a>
      )}
      <div class="row">
        {selection && isPending && (
          <SelectBox label={`Select ${name}`} items={[proposal]} selection={selection} />
        )}
        <div class="row record-name">
          <strong>{summary}</strong>
          <span class="muted">
            <Author {...proposal} /> · <Time at={proposal.created_at} />
          </span>
        </div>
        <div class="row record-actions">
          {isPending && canEdit && (
            <Decide proposals={[proposal]} isUnseen={showsEffect && shownEtag !== proposal.etag} />
          )}
          {decided_at && (
            <span class="muted">
              <Word value={status} /> by {proposal.decided_by} · <Time at={decided_at} />
            </span>
          )}
        </div>
      </div>
      {reason && (
        <p class="prewrap">
          <span class="muted">Reason:</span> {reason}
        </p>
      )}
      {outdated.length > 0 && (
        <Notice tone="warn">
          Outdated: someone has changed {inWords(outdated)} since this was proposed. Accepting it overwrites
          that.
        </Notice>
      )}
      <FieldChanges changes={proposal.changes} />
      {showsEffect && (
        <Effect key={proposal.etag} proposal={proposal} onShown={() => setShownEtag(proposal.etag)} />
      )}
      {isPending && proposal.kind === 'attach' && <ProposedFile proposal={proposal} />}
    </li>
  );
}
