import { MessageSquareText, Scissors } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { usePentest } from '../../../data/session.ts';
import { engagementHref, findingHref } from '../../../navigation/links.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { DialogButton } from '../../../ui/dialog.tsx';
import { Markdown } from '../../../ui/markdown.tsx';
import { SelectBox } from '../../../ui/select-box.tsx';
import type { Selection } from '../../../ui/selection.ts';
import { Badge, Time, Word } from '../../../ui/status.tsx';
import { Unmasked } from '../printed.tsx';
import { ResultSelect } from '../retest-result.tsx';
import {
  type ChangePlaces,
  decisionsOn,
  explanationOf,
  hasLaterEvidence,
  nameOf,
  REASON_LABELS,
} from './decisions.ts';
import { EvidenceDialog } from './evidence-dialog.tsx';
import { NoteDialog } from './note-dialog.tsx';
import { PrintedPlace } from './printing.tsx';

interface PlaceProps {
  place: Occurrence;
  change: ChangePlaces;
}

function Controls({ place, change }: PlaceProps): JSX.Element {
  return (
    <>
      {decisionsOn(place).map(([label, changes]) => (
        <ActionButton
          key={label}
          kind={place.waiting || place.finding_status === 'draft' ? undefined : 'quiet'}
          action={() => change([place], changes)}
        >
          {label}
        </ActionButton>
      ))}
      <DialogButton
        kind="quiet"
        icon={MessageSquareText}
        label={`Note for ${nameOf(place)}`}
        dialog={(close) => <NoteDialog places={[place]} change={change} onClose={close} />}
      />
      <DialogButton
        kind="quiet"
        icon={Scissors}
        label={`Edit the evidence for ${nameOf(place)}`}
        dialog={(close) => <EvidenceDialog place={place} change={change} onClose={close} />}
      />
    </>
  );
}

function Origin({ place: { source, import_id, first_seen, last_seen } }: { place: Occurrence }): JSX.Element {
  const { id } = usePentest();
  return (
    <small>
      {source ? `From ${source}` : 'Not from an import'}
      {import_id !== null && (
        <>
          , <a href={engagementHref(id, 'imports')}>import {import_id}</a>
        </>
      )}{' '}
      · first seen <Time at={first_seen} /> · last seen <Time at={last_seen} />
    </small>
  );
}

function LaterEvidence({ place, change }: Pick<RowProps, 'place' | 'change'>): JSX.Element {
  const needsOwnButtons = !decisionsOn(place).some(([, changes]) => changes.later_evidence);
  return (
    <div class="columns">
      <div class="field">
        <h3>Accepted evidence</h3>
        <Markdown text={place.evidence ?? 'None'} />
      </div>
      <div class="field">
        <h3>Later evidence</h3>
        <Markdown text={place.later_evidence ?? ''} />
        {change && needsOwnButtons && (
          <div class="row record-actions">
            <ActionButton action={() => change([place], { later_evidence: 'accept' })}>
              Accept later evidence
            </ActionButton>
            <ActionButton action={() => change([place], { later_evidence: 'decline' })}>Decline</ActionButton>
          </div>
        )}
        {change && place.waiting === 'found_again' && place.retest_result && (
          <small>Choosing another result keeps the accepted evidence.</small>
        )}
      </div>
    </div>
  );
}

function Evidence({ text, startsOpen }: { text: string; startsOpen: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Evidence</summary>
      {isOpen && <Markdown text={text} />}
    </details>
  );
}

interface RowProps {
  place: Occurrence;
  /** Without it the place is only shown. */
  change?: ChangePlaces;
  selection?: Selection<Occurrence>;
  namesFinding: boolean;
  showsEvidence: boolean;
}

export function Place({ place, change, selection, namesFinding, showsEvidence }: RowProps): JSX.Element {
  const pentestId = usePentest().id;
  const { location, state, waiting, retest_result, evidence, proof, note } = place;
  const explanation = explanationOf(place);
  return (
    <li aria-label={nameOf(place)}>
      {namesFinding && (
        <div class="row">
          <Word value={place.finding_severity} />
          <a class="grow" href={findingHref(pentestId, place.finding_id)}>
            {place.finding_ref} {place.finding_title}
          </a>
        </div>
      )}
      <div class="row">
        {selection && <SelectBox label={`Select ${nameOf(place)}`} items={[place]} selection={selection} />}
        <div class="row record-name">
          {location ? <strong class="mono">{location}</strong> : <span class="muted">No location</span>}
          {!(retest_result && change) && <Word value={retest_result ?? state} />}
          {waiting && place.finding_status !== 'draft' && (
            <Badge tone="accent">{REASON_LABELS[waiting]}</Badge>
          )}
          {place.out_of_scope && <Word value="out_of_scope" />}
          {place.unmasked && <Unmasked />}
        </div>
        <div class="row record-actions">
          {retest_result && change && (
            <ResultSelect
              of={nameOf(place)}
              current={retest_result}
              save={(result) => change([place], { retest_result: result })}
            />
          )}
          {change && <Controls place={place} change={change} />}
          {evidence && state !== 'false_positive' && <PrintedPlace place={place} change={change} />}
        </div>
      </div>
      <Origin place={place} />
      {explanation && <p>{explanation}</p>}
      {proof && <p class="notice tone-good">{proof}</p>}
      {note && (
        <div>
          <h3>{retest_result ? 'Note, printed in the report' : 'Note'}</h3>
          <p class="prewrap">{note}</p>
        </div>
      )}
      {hasLaterEvidence(place) ? (
        <LaterEvidence place={place} change={change} />
      ) : (
        evidence && <Evidence text={evidence} startsOpen={showsEvidence} />
      )}
    </li>
  );
}
