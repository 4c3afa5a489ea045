import { Eye } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import type { Piece } from '../../../../tracker/reports/pieces/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { asSeen } from '../../data/seen.ts';
import { useCanEdit } from '../../data/session.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Dialog, DialogButton } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { plural } from '../../ui/format.ts';
import { CodeBlock } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Badge } from '../../ui/status.tsx';

/** Names a place's evidence, an attachment, or else the finding's reproduction. */
interface PieceIds {
  finding_id: number;
  occurrence_id?: number;
  attachment_id?: number;
}

const REPRODUCTION = '/findings/{finding_id}/reproduction/printed';
const PLACE = '/findings/{finding_id}/occurrences/{occurrence_id}/printed';
const ATTACHMENT = '/findings/{finding_id}/attachments/{attachment_id}/printed';

function readPiece({ finding_id, occurrence_id, attachment_id }: PieceIds): Promise<Piece> {
  if (occurrence_id) return api.call(`GET ${PLACE}`, { finding_id, occurrence_id });
  if (attachment_id) return api.call(`GET ${ATTACHMENT}`, { finding_id, attachment_id });
  return api.call(`GET ${REPRODUCTION}`, { finding_id });
}

function toggleMasks({ finding_id, occurrence_id, attachment_id }: PieceIds, seen: Piece): Promise<unknown> {
  const request = {
    finding_id,
    body: { unmasked: !seen.unmasked },
    headers: { 'If-Match': `"${seen.etag}"` },
  };
  if (occurrence_id) return api.call(`PATCH ${PLACE}`, { ...request, occurrence_id });
  if (attachment_id) return api.call(`PATCH ${ATTACHMENT}`, { ...request, attachment_id });
  return api.call(`PATCH ${REPRODUCTION}`, request);
}

function Masks({ ids, piece }: { ids: PieceIds; piece: Piece }): JSX.Element | null {
  const canEdit = useCanEdit();
  const { secrets, unmasked } = piece;
  if (secrets === 0 && !unmasked) return null;
  return (
    <Notice tone={unmasked ? 'warn' : 'neutral'}>
      <span class="grow">
        {unmasked
          ? 'Unmasked: the client will read its secrets. New text is masked again.'
          : `${plural(secrets, 'secret is', 'secrets are')} masked.`}
      </span>
      {canEdit && (
        <ActionButton action={() => asSeen(toggleMasks(ids, piece))}>
          {unmasked ? 'Mask again' : 'Unmask'}
        </ActionButton>
      )}
    </Notice>
  );
}

interface Props {
  ids: PieceIds;
  /** Such as "the steps to reproduce". */
  what: string;
  /** Shown above the text. */
  children?: ComponentChildren;
}

function PrintedDialog({ ids, what, children, onClose }: Props & { onClose(): void }): JSX.Element {
  const load = useLoad(() => readPiece(ids), [ids]);
  const show = (text: string): JSX.Element =>
    ids.attachment_id ? <CodeBlock>{text}</CodeBlock> : <Markdown text={text} />;
  const nothing = ids.attachment_id
    ? 'The report prints no text from this file.'
    : 'The report leaves this out.';
  return (
    <Dialog title={`In the report: ${what}`} wide onClose={onClose}>
      {children}
      <Loaded load={load}>
        {(piece) => (
          <>
            <Masks ids={ids} piece={piece} />
            {piece.text === null ? <p class="muted">{nothing}</p> : show(piece.text)}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

/** Shows a piece as the report prints it, and lets an editor unmask it. */
export function PrintedButton(props: Props): JSX.Element {
  return (
    <DialogButton
      kind="quiet"
      icon={Eye}
      label={`See how the report prints ${props.what}`}
      dialog={(close) => <PrintedDialog {...props} onClose={close} />}
    />
  );
}

export function Unmasked(): JSX.Element {
  return <Badge tone="warn">Unmasked</Badge>;
}

/** Beside the heading of a finding's steps. */
export function PrintedSteps({ finding_id }: { finding_id: number }): JSX.Element {
  const { data } = useLoad(() => readPiece({ finding_id }), [finding_id]);
  return (
    <>
      {data?.unmasked && <Unmasked />}
      <PrintedButton ids={{ finding_id }} what="the steps to reproduce" />
    </>
  );
}
