import { beforeAll } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';

/** Starts a server. `newAsset` gives the path of a fresh asset's endpoints. */
export function useEndpoints() {
  const server = useServer();
  const context = {
    owner: undefined,
    async newAsset(value = 'https://api.example.com', kind = 'api') {
      const { path } = await newPentest(context.owner);
      const { id } = await context.owner.post(`${path}/assets`, { kind, value });
      return `/assets/${id}/api-endpoints`;
    },
  };
  beforeAll(async () => {
    context.owner = await setUpOwner(server);
  });
  return context;
}
