import type { JSX } from 'preact';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { parseAssetValue } from '../../../../tracker/assets/values.ts';
import { assetKinds, scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/api.ts';
import { useDraft } from '../../data/draft.ts';
import { usePentest } from '../../data/session.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { describeFailure } from '../../ui/feedback.tsx';
import { SelectField, TextArea } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { plural } from '../../ui/format.ts';

const MAX_LINES = 200;

export function AddAssetsDialog({ onClose }: { onClose(): void }): JSX.Element {
  const pentest_id = usePentest().id;
  const [typed = '', setTyped] = useDraft<string>(`new-assets:${pentest_id}`);

  // One call each, because marking in bulk would change the scope of assets that exist.
  async function add(entries: Entries): Promise<void> {
    const lines = typed.split('\n').filter((line) => line.trim());
    if (lines.length === 0) throw new Error('Type at least one value.');
    if (lines.length > MAX_LINES)
      throw new Error(`At most ${MAX_LINES} can be added here. Paste a longer list on the Scope page.`);
    const stated = entries.text<Asset['kind'] | ''>('kind') || undefined;
    const scope = entries.text<Asset['scope']>('scope');
    const kinds = new Map(
      lines.map((line) => parseAssetValue(line, stated)).map((one) => [one.value, one.kind]),
    );
    const failures = new Map<string, unknown>();
    for (const [value, kind] of kinds) {
      await api
        .call('POST /pentests/{pentest_id}/assets', { pentest_id, body: { kind, value, scope } })
        .catch((error) => failures.set(value, error));
    }
    setTyped([...failures.keys()].join('\n') || undefined);
    if (failures.size === 0) return;
    const added = plural(kinds.size - failures.size, 'asset');
    throw new Error(
      `Added ${added}. The rest are still above: ${describeFailure([...failures.values()][0])}`,
    );
  }

  return (
    <FormDialog title="Add assets" submit="Add" onSubmit={add} onClose={onClose}>
      <TextArea
        label="Values"
        hint="One on each line. Ranges belong on the Scope page."
        class="mono"
        rows={6}
        required
        placeholder={'www.example.com\n192.0.2.10\nhttps://shop.example.com/'}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <div class="fields">
        <SelectField label="Kind" name="kind" choices={[['', 'Tell from each value'], ...assetKinds]} />
        <SelectField label="Scope" name="scope" choices={scopes} />
      </div>
    </FormDialog>
  );
}
