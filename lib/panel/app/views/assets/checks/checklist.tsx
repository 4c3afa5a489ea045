import { ListChecks, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { groupBy } from '../../../../../core/grouping.ts';
import type { Asset } from '../../../../../tracker/assets/schemas.ts';
import type { Check, CheckStatus } from '../../../../../tracker/checks/schemas.ts';
import { api } from '../../../data/client.ts';
import { useLoad } from '../../../data/load.ts';
import { useCanEdit } from '../../../data/session.ts';
import { useLocation } from '../../../navigation/location.ts';
import { ActionButton, Button } from '../../../ui/button.tsx';
import { Empty, Loaded } from '../../../ui/feedback.tsx';
import { FilterControl } from '../../../ui/filters.tsx';
import { SelectBox, SelectionBar } from '../../../ui/select-box.tsx';
import { useSelection } from '../../../ui/selection.ts';
import { Meter } from '../../../ui/status.tsx';
import { Keys } from './keys.tsx';
import { CheckRow, focusCheck, statusChoices } from './row.tsx';
import { describeChange, useStatuses } from './statuses.ts';

/** More than all the catalogues together. */
const MAX_CHECKS = 500;

const countDone = (checks: Check[]): number =>
  checks.filter(({ status }) => status !== 'todo' && status !== 'in_progress').length;

/** A check that has been listed stays until the filter changes, so that working on it moves no row. */
function useFiltered(all: Check[]): Check[] {
  const { q = '', status: wanted } = useLocation().query;
  const listed = useMemo(() => new Set<number>(), [q, wanted]);
  for (const { id, ref, title, category, notes, status } of all) {
    const hasText = [ref, title, category, notes].join('\n').toLowerCase().includes(q.toLowerCase());
    if (hasText && (!wanted || status === wanted)) listed.add(id);
  }
  return all.filter(({ id }) => listed.has(id));
}

function Checks({ asset, loaded }: { asset: Asset; loaded: Check[] }): JSX.Element {
  const canEdit = useCanEdit();
  const { checks: all, record, latest, undo } = useStatuses(asset, loaded);
  const groups = [...groupBy(useFiltered(all), 'category')];
  const shown = groups.flatMap(([, checks]) => checks);
  const selection = useSelection(shown);

  function recordSelected(status: CheckStatus, current?: Check): void {
    const last = selection.items.at(-1);
    if (last) {
      record(status, selection.items);
      selection.clear();
      // The pressed button goes with the selection.
      if (!current) focusCheck(last);
    } else if (current) record(status, [current]);
  }
  function undoLatest(): void {
    undo();
    if (latest?.before[0]) focusCheck(latest.before[0]);
  }

  return (
    <>
      <div class="row toolbar">
        <FilterControl name="q" label="Search checks" />
        <FilterControl name="status" label="Status" choices={statusChoices} />
        <div class="push assets-progress">
          <small>{`${countDone(all)} of ${all.length} done`}</small>
          <Meter share={countDone(all) / all.length} label="Checks done" />
        </div>
      </div>
      <Keys
        checks={shown}
        canEdit={canEdit}
        onSelect={(check) => selection.set([check], !selection.has(check))}
        onStatus={recordSelected}
        onUndo={undoLatest}
      />
      {shown.length === 0 && <Empty title="Nothing matches" />}
      {groups.map(([category, checks]) => (
        <section key={category} class="assets-category">
          <div class="assets-check-line">
            {canEdit && (
              <SelectBox label={`Select all of ${category}`} items={checks} selection={selection} />
            )}
            <h2 class="grow">{category}</h2>
            <small>{`${countDone(checks)} of ${checks.length}`}</small>
          </div>
          <ul>
            {checks.map((check) => (
              <CheckRow
                key={check.id}
                asset={asset}
                check={check}
                selection={selection}
                onStatus={(status) => record(status, [check])}
              />
            ))}
          </ul>
        </section>
      ))}
      {canEdit && selection.items.length > 0 ? (
        <SelectionBar count={selection.items.length} onClear={selection.clear}>
          {statusChoices.map(([status, label]) => (
            <Button key={status} onClick={() => recordSelected(status)}>
              {label}
            </Button>
          ))}
        </SelectionBar>
      ) : (
        latest && (
          <div class="row selection-bar" role="status">
            {describeChange(latest)}
            <Button icon={Undo2} onClick={undoLatest}>
              Undo
            </Button>
          </div>
        )
      )}
    </>
  );
}

/** Viewing the tab does not create the checks, because that lowers the engagement's coverage. */
export function Checklist({ asset }: { asset: Asset }): JSX.Element {
  const canEdit = useCanEdit();
  const list = (open: boolean): Promise<{ items: Check[] }> =>
    api.call('GET /pentests/{pentest_id}/checks', {
      pentest_id: asset.pentest_id,
      query: { asset_id: asset.id, open, page_size: MAX_CHECKS },
    });
  const load = useLoad(async () => {
    const { items } = await list(false);
    // If the asset's kind has changed, this adds the new kind's checks to those that were kept.
    return items.length > 0 && canEdit ? (await list(true)).items : items;
  }, [asset.id]);
  const start = canEdit && (
    <ActionButton kind="primary" action={() => list(true).then(load.reload)}>
      Start the checklist
    </ActionButton>
  );
  return (
    <Loaded load={load}>
      {(checks) =>
        checks.length > 0 ? (
          <Checks asset={asset} loaded={checks} />
        ) : (
          <Empty icon={ListChecks} title="The checklist has not been started" action={start}>
            Each kind of asset has its own. Once started, it counts towards the engagement's coverage.
          </Empty>
        )
      }
    </Loaded>
  );
}
