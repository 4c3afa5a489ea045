import type { Hit } from '../../../../tracker/search/schemas.ts';
import { assetHref, engagementHref, findingHref } from '../../navigation/links.ts';

export const TYPE_LABELS: Record<Hit['type'], string> = {
  pentest: 'Engagement',
  finding: 'Finding',
  asset: 'Asset',
  alias: 'Alias',
  ip_range: 'Range',
  observation: 'Observation',
  api_endpoint: 'API endpoint',
  port: 'Port',
};

const ASSET_TABS: Partial<Record<Hit['type'], string>> = {
  alias: 'aliases',
  observation: 'observations',
  api_endpoint: 'endpoints',
  port: 'ports',
};

/** The page that shows a search hit or a graph node. */
export function hrefOfHit({ type, id, pentest_id, asset_id, title }: Omit<Hit, 'snippet' | 'match'>): string {
  if (type === 'pentest') return engagementHref(id);
  if (type === 'finding') return findingHref(pentest_id, id);
  if (type === 'ip_range') return engagementHref(pentest_id, 'scope');
  if (type === 'asset') return assetHref(pentest_id, id);
  if (asset_id) return assetHref(pentest_id, asset_id, ASSET_TABS[type]);
  return engagementHref(pentest_id, 'ports', { q: title.replace(/^\[|\]?:\d+\/\w+$/g, '') });
}
