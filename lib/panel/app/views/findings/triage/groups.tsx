import { Merge } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReplyOf } from '../../../../../client/tracker.ts';
import { api } from '../../../data/client.ts';
import { useCanEdit, usePentest } from '../../../data/session.ts';
import { findingHref } from '../../../navigation/links.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { Empty, Notice } from '../../../ui/feedback.tsx';
import { plural } from '../../../ui/format.ts';
import { Listing } from '../../../ui/list.tsx';
import { Word } from '../../../ui/status.tsx';
import { Table } from '../../../ui/table.tsx';
import { keepable, MERGE_EXPLAINED, merge } from '../merge.tsx';
import type { Finding } from '../versions.ts';

type Group = ReplyOf<'GET /pentests/{pentest_id}/findings/groups'>['items'][number];

const REASONS = { product: 'Same product and place', cve: 'Same CVE', flaw: 'Same flaw from several tools' };

const keyOf = ({ reason, findings }: Group): string => `${reason}:${findings.map(({ id }) => id)}`;

function Suggestion({ group, onMerged }: { group: Group; onMerged(into: Finding): void }): JSX.Element {
  const pentestId = usePentest().id;
  const canEdit = useCanEdit();
  const [unticked, setUnticked] = useState<number[]>([]);
  const [chosenId, setChosenId] = useState<number | undefined>(undefined);
  const ticked = group.findings.filter(({ id }) => !unticked.includes(id));
  const choices = keepable(ticked);
  const kept = choices.find(({ id }) => id === chosenId) ?? choices[0];
  const toggle = (id: number): void =>
    setUnticked(unticked.includes(id) ? unticked.filter((each) => each !== id) : [...unticked, id]);
  return (
    <li aria-label={group.label}>
      <div class="row">
        <div class="row record-name">
          <h2>{group.label}</h2>
          <span class="muted">
            {REASONS[group.reason]} · {plural(group.findings.length, 'finding')}
          </span>
        </div>
        {canEdit && kept && (
          <ActionButton
            icon={Merge}
            disabled={ticked.length < 2}
            action={async () => onMerged(await merge(kept.id, ticked))}
          >
            Merge {ticked.length - 1} into {kept.ref}
          </ActionButton>
        )}
      </div>
      <Table
        label={group.label}
        items={group.findings}
        columns={[
          canEdit && {
            title: 'Merge',
            cell: ({ id, ref }) => (
              <input
                type="checkbox"
                aria-label={`Include ${ref}`}
                checked={!unticked.includes(id)}
                onChange={() => toggle(id)}
              />
            ),
          },
          canEdit && {
            title: 'Keep',
            cell: ({ id, ref }) => (
              <input
                type="radio"
                name={keyOf(group)}
                aria-label={`Keep ${ref}`}
                checked={id === kept?.id}
                disabled={!choices.some((choice) => choice.id === id)}
                onChange={() => setChosenId(id)}
              />
            ),
          },
          { title: 'Ref', kind: 'minor', cell: ({ ref }) => <span class="muted">{ref}</span> },
          { title: 'Severity', cell: ({ severity }) => <Word value={severity} /> },
          {
            title: 'Title',
            kind: 'main',
            cell: ({ id, title }) => <a href={findingHref(pentestId, id)}>{title}</a>,
          },
          { title: 'Source', kind: 'minor', cell: ({ source }) => source },
          { title: 'Status', kind: 'minor', cell: ({ status }) => <Word value={status} /> },
        ]}
      />
    </li>
  );
}

export function Groups(): JSX.Element {
  const pentest_id = usePentest().id;
  const [merged, setMerged] = useState<Finding | undefined>(undefined);
  return (
    <div class="stack record-width">
      {merged && (
        <Notice tone="good">
          <p>
            Merged into <a href={findingHref(pentest_id, merged.id)}>{merged.ref}</a>. Check that its title
            and text cover all of them.
          </p>
        </Notice>
      )}
      <Listing
        load={(query) =>
          api.call('GET /pentests/{pentest_id}/findings/groups', {
            pentest_id,
            query: { ...query, page_size: 20 },
          })
        }
        empty={
          <Empty icon={Merge} title="Nothing to suggest">
            Drafts and open findings about one product, CVE or flaw are offered here to merge.
          </Empty>
        }
      >
        {(groups) => (
          <>
            <p class="muted">These are guesses, so untick what does not belong. {MERGE_EXPLAINED}</p>
            <ul class="records" aria-label="Suggested groups">
              {groups.map((group) => (
                <Suggestion key={keyOf(group)} group={group} onMerged={setMerged} />
              ))}
            </ul>
          </>
        )}
      </Listing>
    </div>
  );
}
