import type { JSX } from 'preact';
import { digest, randomSecret } from '../../../../core/secrets.ts';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import type { PassedOver } from '../../../../tracker/marking/schemas.ts';
import { readScopeValue } from '../../../../tracker/scope/reading/value.ts';
import { assetKinds, scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { usePentest } from '../../data/session.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import { SelectField, TextArea } from '../../ui/fields.tsx';
import { plural } from '../../ui/format.ts';
import type { OutcomeProps } from '../scope/outcome.tsx';

const MAX_VALUES = 200;

interface Draft {
  typed: string;
  /** Blank to tell it from each value. */
  stated: Asset['kind'] | '';
  scope: Asset['scope'];
  /** Part of each value's `Idempotency-Key`, so that any one of them can be sent again after a lost reply. */
  batch?: string;
}

const BLANK: Draft = { typed: '', stated: '', scope: 'undecided' };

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
  const [draft = BLANK, setDraft] = useDraft<Draft>(`assets-to-add:${pentest_id}`);
  const { typed, stated, scope } = draft;

  // One call each, because marking in bulk would change the scope of assets that exist.
  async function add(): Promise<void> {
    const lines = typed.split('\n').filter((line) => line.trim());
    if (lines.length === 0) throw new Error('Type at least one value.');
    const { kinds, warnings } = readLines(lines, stated || undefined);
    const { batch = randomSecret(16) } = draft;
    setDraft({ ...draft, batch });
    const failures = new Map<string, unknown>();
    const passed_over: PassedOver = [];
    for (const [value, kind] of kinds) {
      const headers = { 'Idempotency-Key': digest(JSON.stringify([batch, kind, value, scope])) };
      try {
        if (kind === 'range')
          await api.call('POST /pentests/{pentest_id}/ip-ranges', {
            pentest_id,
            headers,
            body: { cidr: value, scope },
          });
        else {
          const { passed_over: reason } = await api.call('POST /pentests/{pentest_id}/assets', {
            pentest_id,
            headers,
            body: { kind, value, scope, keep_exclusions: true },
          });
          if (reason) passed_over.push({ value, reason });
        }
      } catch (error) {
        failures.set(value, error);
      }
    }
    onOutcome({ warnings, passed_over });
    setDraft(failures.size > 0 ? { ...draft, batch, typed: [...failures.keys()].join('\n') } : undefined);
    if (failures.size === 0) return;
    const added = plural(kinds.size - failures.size, 'value');
    throw new Error(
      `Added ${added}. The rest are still above: ${describeFailure([...failures.values()][0])}`,
    );
  }

  function close(): void {
    setDraft(undefined);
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
        onInput={(event) => setDraft({ ...draft, typed: event.currentTarget.value })}
      />
      <div class="fields">
        <SelectField
          label="Kind"
          name="kind"
          choices={[['', 'Tell from each value'], ...assetKinds]}
          chosen={stated}
          onChoose={(kind) => setDraft({ ...draft, stated: kind as Draft['stated'] })}
        />
        <SelectField
          label="Scope"
          name="scope"
          choices={scopes}
          chosen={scope}
          onChoose={(chosen) => setDraft({ ...draft, scope: chosen as Draft['scope'] })}
        />
      </div>
      <ClientReads what="the values that are marked in or out of scope" />
    </FormDialog>
  );
}
