import { ApiError } from '../../../../client/http.ts';
import type { ItemOf, TrackerRoute } from '../../../../client/tracker.ts';
import type { TextContent } from '../../../../tracker/files/schemas.ts';
import { api } from '../../data/client.ts';
import { readVersion } from '../../data/versions.ts';

export type Owner = { pentest_id: number } | { asset_id: number };
export type Entry = ItemOf<'GET /pentests/{pentest_id}/files'>;

type FileRoute = Extract<TrackerRoute, `${string} /pentests/{pentest_id}/files${string}`>;

/** The route and arguments of a call. An asset's files take the same calls as an engagement's. */
export function fileCall<Route extends FileRoute, const Input>(
  owner: Owner,
  route: Route,
  input: Input,
): [Route, Input & { pentest_id: number }] {
  const own = 'asset_id' in owner ? route.replace('/pentests/{pentest_id}', '/assets/{asset_id}') : route;
  return [own as Route, { ...input, ...(owner as { pentest_id: number }) }];
}

export function pathIn(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function draftNameOf(owner: Owner, path: string): string {
  return `file:${JSON.stringify(owner)}:${path}`;
}

export function isTakenByFile(error: unknown): boolean {
  return error instanceof ApiError && error.message.endsWith('set overwrite to replace it');
}

/** `etag` is null for a file that is gone. */
export type StoredText = TextContent & { etag: string | null };

export async function readText(owner: Owner, path: string): Promise<StoredText> {
  const { data, etag } = await readVersion<TextContent>(
    api.send(...fileCall(owner, 'GET /pentests/{pentest_id}/files/read', { query: { path } })),
  );
  return { content: data.content, encoding: data.encoding, etag };
}
