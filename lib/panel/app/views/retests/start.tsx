import { RotateCcw } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useHasFullAccess, useHasRoleHere, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';

export function StartRetest(): JSX.Element | null {
  const pentest_id = usePentest().id;
  const canChooseCode = useHasFullAccess();
  if (!useHasRoleHere('member')) return null;
  async function start(entries: Entries): Promise<void> {
    const body = {
      name: entries.optional('name') ?? undefined,
      code: entries.optional('code') ?? undefined,
      starts_on: entries.optional('starts_on'),
      ends_on: entries.optional('ends_on'),
    };
    navigate(
      engagementHref(
        (await api.call('POST /pentests/{pentest_id}/retest', { pentest_id, body })).id,
        'findings',
      ),
    );
  }
  const dialog = (close: () => void): JSX.Element => (
    <FormDialog title="Start a retest" submit="Start" onSubmit={start} onClose={close}>
      <p>
        This opens a new engagement with the same scope, assets and members, and the unresolved findings. Its
        scans are paused until you resume them.
      </p>
      <div class="fields">
        <TextField label="Name" name="name" placeholder="Made from the original’s" />
        <TextField
          label="Code"
          name="code"
          placeholder="Made from the original’s"
          readOnly={!canChooseCode}
        />
      </div>
      <div class="fields">
        <TextField label="Starts" name="starts_on" type="date" />
        <TextField label="Ends" name="ends_on" type="date" />
      </div>
      <ClientReads what="these" />
    </FormDialog>
  );
  return (
    <DialogButton icon={RotateCcw} dialog={dialog}>
      Start a retest
    </DialogButton>
  );
}
