import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Preview } from '../../../../tracker/destruction/schemas.ts';
import { labelledCounts } from '../../../../tracker/destruction/wording.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import type { Pentest } from '../../data/session.ts';
import { navigate } from '../../navigation/location.ts';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { Facts } from '../../ui/layout.tsx';

function Offers({ pentestId, preview }: { pentestId: number; preview: Preview }): JSX.Element {
  const [takesRetests, setTakesRetests] = useState(false);
  const writeUps = preview.write_ups.filter(({ pentest_id }) => takesRetests || pentest_id === pentestId);
  const retests = preview.retests.map(({ code, status }) =>
    status === 'archived' ? code : `${code} (archive it first)`,
  );
  return (
    <>
      {retests.length > 0 && (
        <Checkbox
          name="retests"
          label="Also destroy its retests, which hold copies of its findings"
          hint={retests.join(', ')}
          onChange={(event) => setTakesRetests(event.currentTarget.checked)}
        />
      )}
      {writeUps.length > 0 && (
        <Checkbox
          name="write_ups"
          label="Also delete the library write-ups that were saved from it"
          hint={writeUps.map(({ title }) => `“${title}”`).join(', ')}
        />
      )}
    </>
  );
}

export function DestroyDialog({ pentest, onClose }: { pentest: Pentest; onClose(): void }): JSX.Element {
  const pentest_id = pentest.id;
  const title = `Destroy ${pentest.name}?`;
  const load = useLoad(() => api.call('GET /pentests/{pentest_id}/destruction', { pentest_id }), [], {
    once: true,
  });
  async function destroy(entries: Entries): Promise<void> {
    const query = { retests: entries.checked('retests'), write_ups: entries.checked('write_ups') };
    await api.call('DELETE /pentests/{pentest_id}', { pentest_id, query });
    navigate('#/settings/destructions', { replace: true });
  }
  if (!load.data) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Loaded load={load}>{() => null}</Loaded>
      </Dialog>
    );
  }
  return (
    <FormDialog title={title} submit="Destroy" danger onClose={onClose} onSubmit={destroy}>
      <p>
        Everything in {pentest.code} is erased for good, with its history and keys. A record of that is kept,
        which you can print for the client.
      </p>
      <Facts facts={labelledCounts(load.data.counts)} />
      <Offers pentestId={pentest_id} preview={load.data} />
    </FormDialog>
  );
}
