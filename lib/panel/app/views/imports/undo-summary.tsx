import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { UndoResult } from '../../../../tracker/imports/schemas.ts';
import { usePentest } from '../../data/session.ts';
import { assetHref, engagementHref, findingHref } from '../../navigation/links.ts';
import { Notice } from '../../ui/feedback.tsx';
import { formatCount, plural } from '../../ui/format.ts';
import { Badge } from '../../ui/status.tsx';
import { counted } from './result.tsx';
import './imports.css';

type Kept = UndoResult['kept'][number];

function hrefOf({ type, id, pentest_id, name, finding_id, asset_id }: Kept): string | undefined {
  if (type === 'asset') return assetHref(pentest_id, id);
  if (type === 'finding') return findingHref(pentest_id, id);
  if (finding_id) return findingHref(pentest_id, finding_id);
  if (asset_id) return assetHref(pentest_id, asset_id, 'observations');
  if (type === 'port')
    return engagementHref(pentest_id, 'ports', { q: name.slice(0, name.lastIndexOf(':')) });
  return undefined;
}

function KeptRow({ kept, newTab }: { kept: Kept; newTab: boolean }): JSX.Element {
  const { type, name, reason, pentest_id } = kept;
  const href = hrefOf(kept);
  return (
    <li>
      <small>{type === 'occurrence' ? 'Place' : labelOf(type)}</small>
      <span>
        {href ? (
          <a href={href} target={newTab ? '_blank' : undefined} rel="noreferrer">
            {name}
          </a>
        ) : (
          name
        )}{' '}
        {pentest_id !== usePentest().id && <Badge>In a retest</Badge>}
      </span>
      <span class="muted">{reason.charAt(0).toUpperCase() + reason.slice(1)}</span>
    </li>
  );
}

export function UndoSummary({ result, isDone }: { result: UndoResult; isDone: boolean }): JSX.Element {
  const { removed, restored, kept, kept_total, notes } = result;
  const sentences = [
    counted(isDone ? 'Removed' : 'Removes', removed),
    counted(isDone ? 'Restored' : 'Restores', restored),
  ];
  return (
    <>
      <p>
        <strong>
          {sentences.join(' ').trim() || `No record ${isDone ? 'was' : 'is'} removed or restored.`}
        </strong>
      </p>
      <p>
        {isDone
          ? 'The original file and its evidence are gone.'
          : 'The original file is deleted. Its evidence goes too, also from accepted findings, their history and retests.'}{' '}
        An approved finding that {isDone ? 'lost evidence went' : 'loses evidence goes'} back to review.
      </p>
      {kept_total > 0 && (
        <section>
          <h3>{plural(kept_total, 'record stays', 'records stay')}</h3>
          {kept.some(({ type }) => type === 'finding' || type === 'occurrence') && (
            <p class="muted">Read these findings: what someone pasted into a write-up is not taken out.</p>
          )}
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <ul class="rows import-kept" aria-label="What stays" tabIndex={0}>
            {kept.map((each) => (
              // The result cannot be asked for again, so following a link must not close it.
              <KeptRow key={`${each.type}:${each.id}`} kept={each} newTab={isDone} />
            ))}
          </ul>
          {kept_total > kept.length && <p class="muted">And {formatCount(kept_total - kept.length)} more.</p>}
        </section>
      )}
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
    </>
  );
}
