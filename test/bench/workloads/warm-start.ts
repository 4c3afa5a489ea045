import assert from 'node:assert/strict';
import { scratchFolder, startServer } from '../../support/server.ts';
import { timed, type Workload } from '../workload.ts';

export const warmStart: Workload = {
  name: 'warm-start',
  description: 'From launch to the first answer out of an existing embedded database',
  unit: 'ms',
  async prepare({ setup }) {
    const options = { embedded: true, optimise: true, runtime: setup?.runtime, dataDir: scratchFolder() };
    await (await startServer(options)).stop();
    return async () => {
      const { result, seconds } = await timed(async () => {
        const server = await startServer(options);
        return { server, response: await fetch(`${server.url}/taxii2/`) };
      });
      try {
        assert.equal(result.response.status, 200);
        assert.ok((await result.response.json()).title);
      } finally {
        await result.server.stop();
      }
      return seconds * 1000;
    };
  },
};
