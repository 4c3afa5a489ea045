import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { PentestContext } from '../../data/session.ts';
import { hrefOf, navigate } from '../../navigation/location.ts';
import { hrefOfHit } from './hits.ts';
import { Results } from './results.tsx';
import type { Typing } from './search-box.tsx';

export interface Destination {
  label: string;
  target: string;
}

export interface PaletteProps {
  typing: Typing;
  views: Destination[];
  onClose(): void;
}

export function Palette({ typing, views, onClose }: PaletteProps): JSX.Element {
  const current = useContext(PentestContext)?.id;
  const pentests = useLoad(() => api.call('GET /pentests', { query: { page_size: 500 } }), []).data?.items;
  function go(href: string): void {
    onClose();
    navigate(href);
  }
  return (
    <Results
      typing={typing}
      first={views
        .filter(({ label }) => ` ${label.toLowerCase()}`.includes(` ${typing.text.toLowerCase()}`))
        .map(({ label, target }) => ({ kind: 'Go to', title: label, pick: () => go(hrefOf(target)) }))}
      preferred={current}
      placeOf={({ type, pentest_id }) =>
        type === 'pentest' || pentest_id === current
          ? undefined
          : pentests?.find(({ id }) => id === pentest_id)?.name
      }
      onPick={(hit) => go(hrefOfHit(hit))}
    />
  );
}
