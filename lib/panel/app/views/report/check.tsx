import type { ComponentChildren, JSX } from 'preact';
import type { ReportCheck } from '../../../../tracker/reports/checks/schemas.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { ActionButton } from '../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/fields.tsx';
import { plural } from '../../ui/format.ts';
import { Time } from '../../ui/status.tsx';

export const SUMMARY_ID = 'executive-summary';

interface WaiveProps {
  checks: ReportCheck[];
  label: string;
  children: ComponentChildren;
}

export function WaiveButton({ checks, label, children }: WaiveProps): JSX.Element {
  const pentest_id = usePentest().id;
  const [only] = checks.length === 1 ? checks : [];
  const waive = (reason: string): Promise<unknown> =>
    api.call('POST /pentests/{pentest_id}/report/waivers', {
      pentest_id,
      body: { digests: checks.map(({ digest }) => digest), reason },
    });
  return (
    <DialogButton
      label={label}
      pinned
      dialog={(close) => (
        <FormDialog
          title={`Waive ${plural(checks.length, 'check')}`}
          submit="Waive"
          onClose={close}
          onSubmit={(entries) => waive(entries.text('reason'))}
        >
          {only && (
            <p>
              {only.place}: {only.message}.
            </p>
          )}
          <TextField
            label="Reason"
            name="reason"
            required
            hint="For the team. The waiver ends if the text that it is about changes."
          />
        </FormDialog>
      )}
    >
      {children}
    </DialogButton>
  );
}

/** The server may know itself by another address than the browser does, so only the hash is used. */
function PlaceLink({ place, link }: Pick<ReportCheck, 'place' | 'link'>): JSX.Element {
  const { hash } = new URL(link);
  const showSummary = (): void => document.getElementById(SUMMARY_ID)?.scrollIntoView();
  return (
    <a href={hash} onClick={hash.endsWith('/report') ? showSummary : undefined}>
      {place}
    </a>
  );
}

export function CheckRow({ check }: { check: ReportCheck }): JSX.Element {
  const { place, message, quote, count, also_in, waiver } = check;
  const pentest_id = usePentest().id;
  const withdraw = (waiver_id: number): Promise<unknown> =>
    api.call('DELETE /pentests/{pentest_id}/report/waivers/{waiver_id}', { pentest_id, waiver_id });
  const action = waiver ? (
    <ActionButton label={`Withdraw: ${place}`} action={() => withdraw(waiver.id)}>
      Withdraw
    </ActionButton>
  ) : (
    <WaiveButton checks={[check]} label={`Waive: ${place}`}>
      Waive
    </WaiveButton>
  );
  return (
    <li>
      <div class="report-text">
        <span>
          <PlaceLink {...check} />: {message}
          {quote && count > 1 && ` (${plural(count, 'time')})`}
        </span>
        {quote && <code>{quote}</code>}
        {also_in.length > 0 && (
          <small class="muted">
            Also in {also_in.map((other, at) => [at > 0 && '; ', <PlaceLink key={other.place} {...other} />])}
          </small>
        )}
        {waiver && (
          <small class="muted">
            Waived by {waiver.waived_by} <Time at={waiver.waived_at} />: {waiver.reason}
          </small>
        )}
      </div>
      {useCanEdit() && action}
    </li>
  );
}
