import type { ComponentChildren, JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Asset, AssetChanges, RelatedHost } from '../../../../tracker/assets/schemas.ts';
import { reachabilities, scopes } from '../../../../tracker/vocabularies.ts';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { assetHref, engagementHref, findingHref } from '../../navigation/links.ts';
import { Failure } from '../../ui/feedback.tsx';
import { Field, Options } from '../../ui/fields.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts } from '../../ui/layout.tsx';
import type { ListPage } from '../../ui/list.tsx';
import { Word } from '../../ui/status.tsx';
import { RangeScope } from '../scope/markings.tsx';
import { useMarker } from './marking.tsx';
import { Notes } from './notes.tsx';

const SHOWN_LINKS = 12;

interface LinksProps<Item> {
  title: string;
  load(): Promise<ListPage<Item>>;
  /** Where the rest can be seen. */
  moreHref: string;
  children(item: Item): ComponentChildren;
}

function Links<Item>({ title, load, moreHref, children }: LinksProps<Item>): JSX.Element | null {
  const { data, error, reload } = useLoad(load, []);
  if (!data?.total) return <Failure error={error} retry={reload} />;
  return (
    <section class="stack">
      <h2>{title}</h2>
      <ul class="assets-links">
        {data.items.map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {data.total > data.items.length && (
        <a href={moreHref}>{formatCount(data.total - data.items.length)} more</a>
      )}
    </section>
  );
}

/** An address's name, or a name's address, can have ports without being an asset. */
function RelatedLink({ asset, host }: { asset: Asset; host: RelatedHost }): JSX.Element {
  const { value, kind, asset_id } = host;
  if (asset_id && asset_id !== asset.id) return <a href={assetHref(asset.pentest_id, asset_id)}>{value}</a>;
  const isOtherSide = !asset_id && asset.kind === (kind === 'ip' ? 'domain' : 'ip');
  if (isOtherSide) return <a href={engagementHref(asset.pentest_id, 'ports', { q: value })}>{value}</a>;
  return <span>{value}</span>;
}

function Marks({
  asset,
  change,
}: {
  asset: Asset;
  change(body: AssetChanges): Promise<unknown>;
}): JSX.Element {
  const { run, error } = useAction();
  const marker = useMarker();
  const marks = [
    ['scope', 'Scope marking', scopes],
    ['reachability', 'Reachability', reachabilities],
  ] as const;
  if (!useCanEdit()) return <Facts facts={marks.map(([name, label]) => [label, labelOf(asset[name])])} />;
  async function choose(name: 'scope' | 'reachability', select: HTMLSelectElement): Promise<void> {
    let isDone = false;
    await run(async () => {
      isDone =
        name === 'scope'
          ? await marker.mark(asset, select.value as Asset['scope'])
          : Boolean(await change({ reachability: select.value as Asset['reachability'] }));
    });
    if (!isDone) select.value = asset[name];
  }
  return (
    <>
      <div class="fields">
        {marks.map(([name, label, choices]) => (
          <Field key={name} label={label}>
            {(ids) => (
              <select {...ids} onChange={(event) => choose(name, event.currentTarget)}>
                <Options choices={choices} chosen={asset[name]} />
              </select>
            )}
          </Field>
        ))}
      </div>
      <Failure error={error} />
      {marker.question}
    </>
  );
}

/** The column beside the tabs: markings, notes and related records. */
export function AssetSummary({ asset }: { asset: Asset }): JSX.Element {
  const { id: asset_id, pentest_id } = asset;
  const lookup = { pentest_id, query: { asset_id, page_size: SHOWN_LINKS } };
  const change = (body: AssetChanges): Promise<unknown> =>
    api.call('PATCH /assets/{asset_id}', { asset_id, body });
  return (
    <div class="assets-summary">
      <div class="stack">
        <Marks asset={asset} change={change} />
        {asset.scope !== asset.effective_scope && (
          <small>
            <a href={engagementHref(pentest_id, 'scope')}>Another marking</a>{' '}
            {asset.effective_scope === 'in_scope' ? 'covers' : 'excludes'} it.
          </small>
        )}
      </div>
      <section class="stack">
        <h2>Notes</h2>
        <Notes
          owner={`asset:${asset_id}`}
          notes={asset.notes}
          save={(body) => api.call('PATCH /assets/{asset_id}', { asset_id, body })}
        />
      </section>
      <Links
        title="Findings"
        load={() => api.call('GET /pentests/{pentest_id}/findings', lookup)}
        moreHref={engagementHref(pentest_id, 'findings', { asset: asset.value })}
      >
        {({ id, title, severity, status }) => (
          <>
            <a class="assets-clamped" href={findingHref(pentest_id, id)}>
              {title}
            </a>
            <span class="nowrap">
              {status !== 'open' && <Word value={status} />} <Word value={severity} />
            </span>
          </>
        )}
      </Links>
      {asset.kind !== 'mobile' && (
        <Links
          title="Related hosts"
          load={() => api.call('GET /pentests/{pentest_id}/assets/related', lookup)}
          moreHref={engagementHref(pentest_id, 'graph', { node: `asset:${asset_id}` })}
        >
          {(host) => (
            <>
              <RelatedLink asset={asset} host={host} />
              <small class="nowrap">{labelOf(host.relation)}</small>
            </>
          )}
        </Links>
      )}
      {asset.kind !== 'mobile' && (
        <Links
          title="Ranges"
          load={() => api.call('GET /pentests/{pentest_id}/assets/ranges', lookup)}
          moreHref={engagementHref(pentest_id, 'scope')}
        >
          {({ cidr, label, ...marked }) => (
            <>
              <span>
                <a href={engagementHref(pentest_id, 'scope')}>{cidr}</a> <small>{label}</small>
              </span>
              <RangeScope {...marked} />
            </>
          )}
        </Links>
      )}
    </div>
  );
}
