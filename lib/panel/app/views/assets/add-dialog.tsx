import type { JSX } from 'preact';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { readScopeValue } from '../../../../tracker/scope/reading/value.ts';
import { assetKinds, scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { usePentest } from '../../data/session.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import { SelectField, TextArea } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { plural } from '../../ui/format.ts';
import type { OutcomeProps } from '../scope/outcome.tsx';
import { markAssets } from './marking.tsx';

const MAX_VALUES = 200;

/** Each value once, with the kind `range` for each range that a line stands for. */
function readLines(
  lines: string[],
  stated?: Asset['kind'],
): { kinds: Map<string, Asset['kind'] | 'range'>; warnings: string[] } {
  const kinds = new Map<string, Asset['kind'] | 'range'>();
  const warnings: string[] = [];
  for (const line of lines) {
    const read = readScopeValue(line, stated);
    if ('cidrs' in read) {
      for (const cidr of read.cidrs) kinds.set(cidr, 'range');
      if (read.warning) warnings.push(read.warning);
    } else kinds.set(read.value, read.kind);
    if (kinds.size > MAX_VALUES)
      throw new Error(`At most ${MAX_VALUES} can be added here. Paste a longer list on the Scope page.`);
  }
  return { kinds, warnings };
}

export function AddAssetsDialog({ onOutcome, onClose }: OutcomeProps & { onClose(): void }): JSX.Element {
  const pentest_id = usePentest().id;
  const [typed = '', setTyped] = useDraft<string>(`new-assets:${pentest_id}`);

  // One call each, because marking in bulk would change the scope of assets that exist.
  async function add(entries: Entries): Promise<void> {
    const lines = typed.split('\n').filter((line) => line.trim());
    if (lines.length === 0) throw new Error('Type at least one value.');
    const stated = entries.text<Asset['kind'] | ''>('kind') || undefined;
    const scope = entries.text<Asset['scope']>('scope');
    const { kinds, warnings } = readLines(lines, stated);
    const failures = new Map<string, unknown>();
    const created: Asset[] = [];
    // Marked in scope afterwards, because creating an address in scope would override the exclusion of its name.
    const initialScope = scope === 'in_scope' ? 'undecided' : scope;
    for (const [value, kind] of kinds) {
      try {
        if (kind === 'range')
          await api.call('POST /pentests/{pentest_id}/ip-ranges', {
            pentest_id,
            body: { cidr: value, scope },
          });
        else
          created.push(
            await api.call('POST /pentests/{pentest_id}/assets', {
              pentest_id,
              body: { kind, value, scope: initialScope },
            }),
          );
      } catch (error) {
        failures.set(value, error);
      }
    }
    onOutcome({
      warnings,
      passed_over: scope === initialScope ? [] : await markAssets(pentest_id, created, scope),
    });
    setTyped([...failures.keys()].join('\n') || undefined);
    if (failures.size === 0) return;
    const added = plural(kinds.size - failures.size, 'value');
    throw new Error(
      `Added ${added}. The rest are still above: ${describeFailure([...failures.values()][0])}`,
    );
  }

  function close(): void {
    setTyped(undefined);
    onClose();
  }

  return (
    <FormDialog title="Add assets" submit="Add" unsaved={typed !== ''} onSubmit={add} onClose={close}>
      <TextArea
        label="Values"
        hint="One on each line. A range is added to the Scope page."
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
