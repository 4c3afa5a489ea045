import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';

/** Names by id, of the 500 newest engagements. */
export function useEngagementNames(): Map<string, string> {
  const { data } = useLoad(() => api.call('GET /pentests', { query: { page_size: 500, sort: '-id' } }), []);
  return new Map(data?.items.map(({ id, name }) => [String(id), name]));
}
