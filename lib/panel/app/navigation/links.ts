import { hrefOf, type QueryChanges } from './location.ts';

export function engagementHref(pentestId: number, view = '', query?: QueryChanges): string {
  return hrefOf(`/engagements/${pentestId}${view && `/${view}`}`, query);
}

export function assetHref(pentestId: number, assetId: number, tab?: string): string {
  return engagementHref(pentestId, `assets/${assetId}`, { tab });
}

export function findingHref(pentestId: number, findingId: number): string {
  return engagementHref(pentestId, `findings/${findingId}`);
}
