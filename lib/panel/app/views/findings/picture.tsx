import { Download, FileText } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useLoad } from '../../data/load.ts';
import { saveFile } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import type { Evidence, EvidenceStore } from './evidence-store.ts';

const RASTER_SIGNATURES = {
  png: /^\x89PNG/,
  jpeg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
};

export interface EvidenceProps {
  item: Evidence;
  store: Pick<EvidenceStore, 'read'>;
}

export function claimsToBeRaster({ name, content_type }: Evidence): boolean {
  return [name, content_type].some((text) => /[./](png|jpe?g|gif|webp)$/i.test(text));
}

/** The type is detected from the content. A blob: URL has the panel's origin, so it must never hold HTML. */
async function rasterUrl(content: Blob): Promise<string | undefined> {
  const start = String.fromCharCode(...new Uint8Array(await content.slice(0, 12).arrayBuffer()));
  const [format] = Object.entries(RASTER_SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  return format && URL.createObjectURL(new Blob([content], { type: `image/${format}` }));
}

export function DownloadButton({ item, store }: EvidenceProps): JSX.Element {
  return (
    <ActionButton
      kind="quiet"
      icon={Download}
      label={`Download ${item.name}`}
      action={async () => saveFile(item.name, await store.read(item))}
    />
  );
}

/** A raster image that opens at full size. Any other file is only named. */
export function Picture({ item, store, caption }: EvidenceProps & { caption: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { data: url, error } = useLoad(
    async () => (claimsToBeRaster(item) ? rasterUrl(await store.read(item)) : undefined),
    [item.contentId ?? item.id],
    { once: true },
  );
  useEffect(() => () => URL.revokeObjectURL(url ?? ''), [url]);
  if (!url) {
    return (
      <span class="finding-picture finding-file">
        <FileText size={18} />
        <small>{error ? describeFailure(error) : item.name}</small>
      </span>
    );
  }
  return (
    <>
      <button type="button" class="finding-picture" onClick={() => setOpen(true)}>
        <img src={url} alt={caption} />
      </button>
      {isOpen && (
        <Dialog title={caption} onClose={() => setOpen(false)}>
          <img class="finding-full" src={url} alt={caption} />
        </Dialog>
      )}
    </>
  );
}
