import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Hit } from '../../../../tracker/search/schemas.ts';
import { searchMatches } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { Failure } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.ts';
import { TYPE_LABELS } from './hits.ts';
import type { Typing } from './search-box.tsx';

const TYPING_PAUSE_MS = 150;
const MAX_HITS = 30;

interface Result {
  kind: string;
  title: string;
  detail?: string;
  pick(): void;
}

interface ResultsProps {
  typing: Typing;
  /** Listed before what the server finds, except for its exact matches. */
  first?: Result[];
  filter?: { pentest_id: number; type: string };
  /** The engagement whose hits come before equally good ones of others. */
  preferred?: number;
  placeOf?(hit: Hit): string | undefined;
  onPick(hit: Hit): void;
}

export function Results({
  typing: { text, steps, isEntered, input },
  first = [],
  filter,
  preferred,
  placeOf,
  onPick,
}: ResultsProps): JSX.Element {
  const [q, setAsked] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(text), isEntered ? 0 : TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, isEntered]);
  const { data, error, reload } = useLoad(async () => {
    if (!q) return { q, hits: [], total: 0 };
    const query = { q, page_size: MAX_HITS, ...filter };
    const [all, near] = await Promise.all([
      api.call('GET /search', { query }),
      preferred ? api.call('GET /search', { query: { ...query, pentest_id: preferred } }) : undefined,
    ]);
    const hits = [...(near?.items ?? []), ...all.items.filter((hit) => hit.pentest_id !== preferred)];
    hits.sort((one, other) => searchMatches.indexOf(one.match) - searchMatches.indexOf(other.match));
    return { q, hits: hits.slice(0, MAX_HITS), total: all.total };
  }, [q]);

  const isFresh = data?.q === text;
  const found = (text && !error && data?.hits) || [];
  const toResult = (hit: Hit): Result => ({
    kind: TYPE_LABELS[hit.type],
    title: hit.title,
    detail: [placeOf?.(hit), hit.snippet !== hit.title && hit.snippet].filter(Boolean).join(' · '),
    pick: () => onPick(hit),
  });
  const named = first.filter(({ title }) => title.toLowerCase() === text.toLowerCase());
  const results = [
    ...named,
    ...found.filter(({ match }) => match === 'exact').map(toResult),
    ...first.filter((result) => !named.includes(result)),
    ...found.filter(({ match }) => match !== 'exact').map(toResult),
  ];
  const active = ((steps % results.length) + results.length) % results.length;
  // Enter waits for the answer to what was typed, unless no answer could change its choice.
  const canPick = isFresh || !text || (steps >= 0 && steps < named.length);

  useLayoutEffect(() => {
    const option = document.getElementById(`search-result-${active}`);
    input.current?.setAttribute('aria-activedescendant', option?.id ?? '');
    option?.scrollIntoView({ block: 'nearest' });
  }, [active]);
  useLayoutEffect(() => {
    if (isEntered && canPick) results[active]?.pick();
  }, [isEntered, canPick]);

  function status(): string {
    if (!text || error) return '↑ ↓ to choose, Enter to open, Esc to close';
    if (!isFresh) return 'Searching…';
    if (data.total > found.length)
      return `The first ${found.length} of ${formatCount(data.total)}. Type more to narrow them.`;
    return results.length === 0 ? 'Nothing matches.' : `${results.length} found`;
  }

  return (
    <>
      <Failure error={error} retry={reload} />
      <div id="search-results" role="listbox" aria-label="Results">
        {results.map(({ kind, title, detail, pick }, index) => (
          <button
            key={index}
            id={`search-result-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onClick={pick}
          >
            <span class="clipped search-title">{title}</span>
            <span class="clipped grow muted search-detail">{detail}</span>
            <small class="nowrap push">{kind}</small>
          </button>
        ))}
      </div>
      <output class="muted">{status()}</output>
    </>
  );
}
