import type { TrackerClient } from '../../../client/tracker.ts';
import { ORG_HEADER } from '../../../tracker/vocabularies.ts';
import { createClient } from './client.ts';

/**
 * A client for one upload, which reports the share sent so far. `fetch` cannot tell that.
 * `file` is sent as the body straight from disk.
 */
export function uploader(onProgress: (share: number) => void, file?: File): TrackerClient {
  return createClient(async (request) => {
    const body = file ?? (await request.blob());
    return new Promise((resolve, reject) => {
      const xhr = new XMLHttpRequest();
      xhr.open(request.method, request.url);
      for (const [name, value] of request.headers) xhr.setRequestHeader(name, value);
      xhr.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
      xhr.onload = () => {
        const headers = { [ORG_HEADER]: xhr.getResponseHeader(ORG_HEADER) ?? '' };
        resolve(new Response(xhr.responseText || null, { status: xhr.status, headers }));
      };
      xhr.onerror = () => reject(new Error('the upload was cut off'));
      xhr.send(body);
    });
  });
}

export function saveFile(name: string, content: BlobPart): void {
  // The file's own type is not used, because an HTML file could then be opened in the panel's origin.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Saves a download under the name that the server gave it. Unlike a link, this can show a failure. */
export async function saveDownload(pending: Promise<Response>): Promise<void> {
  const response = await pending;
  const disposition = response.headers.get('Content-Disposition') ?? '';
  const encoded = /filename\*=UTF-8''([^;]+)/i.exec(disposition)?.[1];
  const name = encoded ? decodeURIComponent(encoded) : /filename="([^"]*)"/.exec(disposition)?.[1];
  saveFile(name ?? 'download', await response.blob());
}
