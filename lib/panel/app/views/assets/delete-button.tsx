import { Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { ApiError } from '../../../../client/http.ts';
import { shortList } from '../../../../formats/text/words.ts';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { api } from '../../data/client.ts';
import { announce } from '../../data/events.ts';
import { usePentest } from '../../data/session.ts';
import { Dialog, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { plural } from '../../ui/format.ts';

const NAMES_SHOWN = 10;

const namesOf = (assets: Asset[]): string =>
  shortList(
    assets.map(({ value }) => value),
    NAMES_SHOWN,
  ).join('\n');

function explainMissing(error: unknown): never {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
  announce('changed');
  throw new Error('Some of these have already been deleted. Close this to see which are left.');
}

/** Leaves out the excluded assets, and says so, because the server would refuse them all for one. */
export function DeleteAssetsButton({
  assets,
  onDeleted,
}: {
  assets: Asset[];
  onDeleted(): void;
}): JSX.Element {
  const pentest_id = usePentest().id;
  const excluded = assets.filter(({ scope }) => scope === 'out_of_scope');
  const others = assets.filter((asset) => !excluded.includes(asset));
  async function remove(): Promise<void> {
    const body = { asset_ids: others.map(({ id }) => id) };
    await api
      .call('POST /pentests/{pentest_id}/assets/bulk-delete', { pentest_id, body })
      .catch(explainMissing);
    onDeleted();
  }
  const staying = excluded.length > 0 && (
    <Notice tone="warn">
      <span class="prewrap">
        {plural(excluded.length, 'asset is', 'assets are')} out of scope and will stay, because deleting would
        lift the exclusion:{`\n${namesOf(excluded)}`}
      </span>
    </Notice>
  );
  const dialog = (close: () => void): JSX.Element =>
    others.length === 0 ? (
      <Dialog title="Nothing can be deleted" onClose={close}>
        {staying}
      </Dialog>
    ) : (
      <FormDialog
        title={`Delete ${plural(others.length, 'asset')}?`}
        submit="Delete"
        danger
        onSubmit={remove}
        onClose={close}
      >
        <p class="prewrap mono">{namesOf(others)}</p>
        <p>
          An asset's aliases, observations, checks, API endpoints and files go with it, as do the ports of a
          name or address. Findings stay. This cannot be undone.
        </p>
        {staying}
      </FormDialog>
    );
  return (
    <DialogButton icon={Trash2} pinned dialog={dialog}>
      Delete
    </DialogButton>
  );
}
