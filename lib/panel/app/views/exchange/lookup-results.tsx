import { Lock } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { ValueList } from '../../../../taxii/lookup/list.ts';
import type { Hit, HitState, LookupReply, LookupResult } from '../../../../taxii/lookup/replies.ts';
import { hrefOf } from '../../navigation/location.ts';
import { Empty } from '../../ui/feedback.tsx';
import { formatCount, plural } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { localPage } from '../../ui/local-page.ts';
import { Badge, type Tone } from '../../ui/status.tsx';
import { KIND_LABELS, ValueText } from './values.tsx';

const MAX_SKIPPED_SHOWN = 20;
const MAX_CHARACTERS = 200;
const TONES: Partial<Record<HitState, Tone>> = { in_force: 'bad', not_yet_valid: 'warn', benign: 'good' };

/** Many feeds name an indicator by its value, which must not look like a link. */
function HitLine({ hit, asked }: { hit: Hit; asked: string | undefined }): JSX.Element {
  const collection = `/intelligence/${hit.api_root}/${hit.collection_id}`;
  return (
    <li>
      <Badge tone={TONES[hit.state]}>{labelOf(hit.state)}</Badge>{' '}
      <a href={hrefOf(collection, { q: asked, object: hit.id })}>
        {hit.name === null || hit.name === hit.stated ? labelOf(hit.type) : hit.name}
      </a>{' '}
      <span class="muted">
        in {hit.collection_title}
        {hit.stated.toLowerCase() !== asked?.toLowerCase() && (
          <>
            , as <ValueText text={hit.stated} max={MAX_CHARACTERS} />
          </>
        )}
        {hit.type === 'indicator' && !hit.alone && ', with further conditions'}
      </span>
    </li>
  );
}

function Hits({ result: { read_as, count, hits } }: { result: LookupResult }): JSX.Element {
  if (count === 0) return <span class="muted">Not found</span>;
  return (
    <ul class="exchange-lines">
      {hits.map((hit) => (
        <HitLine key={`${hit.collection_id} ${hit.id}`} hit={hit} asked={read_as?.text} />
      ))}
      {count > hits.length && (
        <li class="muted">
          and {plural(count - hits.length, 'other')}. A collection's search lists them all.
        </li>
      )}
    </ul>
  );
}

function Skipped({ skipped }: Pick<ValueList, 'skipped'>): JSX.Element {
  return (
    <div class="notice tone-warn">
      <ul class="exchange-lines" aria-label="Skipped">
        {skipped.slice(0, MAX_SKIPPED_SHOWN).map(({ line, text }, at) => (
          <li key={at}>
            Skipped in line {line}: <ValueText text={text} max={MAX_CHARACTERS} />
          </li>
        ))}
        {skipped.length > MAX_SKIPPED_SHOWN && (
          <li>and {plural(skipped.length - MAX_SKIPPED_SHOWN, 'other')}</li>
        )}
      </ul>
    </div>
  );
}

/** What was found comes first. */
export function LookupResults({
  reply: { collections_searched, results },
  skipped,
}: { reply: LookupReply } & Pick<ValueList, 'skipped'>): JSX.Element {
  if (collections_searched === 0)
    return (
      <Empty icon={Lock} title="There is no collection that your account may read">
        An administrator can create one, or give it that right.
      </Empty>
    );
  const found = results.filter(({ count }) => count > 0);
  const ordered = [...found, ...results.filter(({ count }) => count === 0)];
  return (
    <>
      <h2 aria-live="polite">
        Found {formatCount(found.length)} of {plural(results.length, 'value')} in{' '}
        {plural(collections_searched, 'collection')}
      </h2>
      {skipped.length > 0 && <Skipped skipped={skipped} />}
      <List<LookupResult>
        label="Results"
        load={async (query) => localPage(ordered, query, ({ value }) => value)}
        columns={[
          {
            title: 'Value',
            cell: ({ value }) => (
              <div class="exchange-asked">
                <ValueText text={value} max={MAX_CHARACTERS} />
              </div>
            ),
          },
          { title: 'Kind', kind: 'minor', cell: ({ read_as }) => read_as && KIND_LABELS[read_as.kind] },
          { title: 'Objects', kind: 'main', cell: (result) => <Hits result={result} /> },
        ]}
        empty={<Empty title="No values" />}
      />
    </>
  );
}
