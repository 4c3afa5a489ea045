import { ChevronDown, ChevronRight } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { assetHref } from '../../navigation/links.ts';
import { setQuery, useLocation } from '../../navigation/location.ts';
import { Loaded } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.ts';
import { PageButtons } from '../../ui/list.tsx';
import { AssetScope, type Marked, RangeScope } from './markings.tsx';

type Host = Exclude<ItemOf<'GET /pentests/{pentest_id}/range-map/branch'>, { cidr: string }>;

const SHOWN_NAMES = 5;
const SHOWN_PORTS = 12;

function firstOf(words: string[], count: number): string {
  return words.slice(0, count).join(', ') + (words.length > count ? ', …' : '');
}

function HostRow({ id, value, names, ports, scope, effective_scope, kept_out }: Host): JSX.Element {
  return (
    <li class="scope-node">
      <span class="grow">
        <a class="mono scope-value" href={assetHref(usePentest().id, id)}>
          {value}
        </a>{' '}
        <span class="scope-value">
          {firstOf(
            names.map((name) => name.value),
            SHOWN_NAMES,
          )}
        </span>{' '}
        <small>
          {firstOf(
            ports.map(({ port, protocol, service }) => `${port}/${protocol} ${service ?? ''}`.trim()),
            SHOWN_PORTS,
          )}
        </small>
      </span>
      <AssetScope scope={scope} effective_scope={effective_scope} kept_out={kept_out} />
    </li>
  );
}

/** A collapsible branch. The URL's `open` lists those that are expanded. */
function Fold({
  of,
  range,
  children,
}: {
  of: string;
  range?: Marked;
  children: ComponentChildren;
}): JSX.Element {
  const open = useLocation().query.open?.split(',') ?? [];
  const isOpen = open.includes(of);
  const toggle = (): void =>
    setQuery({ open: (isOpen ? open.filter((each) => each !== of) : [...open, of]).join() });
  return (
    <li>
      <button type="button" class="scope-node" aria-expanded={isOpen} onClick={toggle}>
        {isOpen ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
        <span class="grow">{children}</span>
        {range && <RangeScope {...range} />}
      </button>
      {isOpen && (
        <ul>
          <Branch of={of} />
        </ul>
      )}
    </li>
  );
}

function Branch({ of }: { of?: string }): JSX.Element {
  const pentest_id = usePentest().id;
  const [page, setPage] = useState(1);
  const branch = useLoad(
    () => api.call('GET /pentests/{pentest_id}/range-map/branch', { pentest_id, query: { of, page } }),
    [of, page],
  );
  if (!branch.data || branch.error)
    return (
      <li>
        <Loaded load={branch}>{() => null}</Loaded>
      </li>
    );
  const { items, total, page_size } = branch.data;
  return (
    <>
      {total === 0 && (
        <li class="scope-node muted">{of ? 'Nothing is known here yet.' : 'No ranges are declared.'}</li>
      )}
      {items.map((item) =>
        'cidr' in item ? (
          <Fold key={item.cidr} of={item.cidr} range={item}>
            <strong class="mono scope-value">{item.cidr}</strong> <span class="muted">{item.label}</span>
          </Fold>
        ) : (
          <HostRow key={item.id} {...item} />
        ),
      )}
      {(total > page_size || page > 1) && (
        <li class="scope-node">
          <small class="grow">
            Page {formatCount(page)} of {formatCount(Math.ceil(total / page_size))}, {formatCount(total)} in
            all
          </small>
          <PageButtons page={page} pages={Math.ceil(total / page_size)} onPage={setPage} />
        </li>
      )}
    </>
  );
}

export function RangeMap(): JSX.Element {
  return (
    <ul class="scope-map" aria-label="Range map">
      <Branch />
      <Fold of="outside">Addresses outside every range</Fold>
      <Fold of="names">Names with no known address</Fold>
    </ul>
  );
}
