import { Search } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { useLoad } from '../../data/load.ts';
import { Loaded } from '../../ui/feedback.tsx';
import type { Destination, PaletteProps } from './palette.tsx';
import { SearchBox } from './search-box.tsx';

function LazyPalette(props: PaletteProps): JSX.Element {
  const load = useLoad(() => import('./palette.tsx'), [], { once: true });
  return <Loaded load={load}>{({ Palette }) => <Palette {...props} />}</Loaded>;
}

/** The search box is in the main bundle, so that it accepts typing while the results' code loads. */
export function SearchLauncher({ views }: { views: Destination[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (
        !(event.ctrlKey || event.metaKey) ||
        event.shiftKey ||
        event.altKey ||
        event.key.toLowerCase() !== 'k'
      )
        return;
      event.preventDefault();
      // Leaving the view would lose what was typed into its dialog.
      if (!document.querySelector('dialog[open]')) setOpen(true);
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
  return (
    <>
      <button
        type="button"
        class="button search-launcher"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
      >
        <Search size={15} /> Search{' '}
        <kbd class="push">{navigator.userAgent.includes('Mac') ? '⌘K' : 'Ctrl K'}</kbd>
      </button>
      {isOpen && (
        <SearchBox title="Search" onClose={close}>
          {(typing) => <LazyPalette typing={typing} views={views} onClose={close} />}
        </SearchBox>
      )}
    </>
  );
}
