import { setUpOwner } from '../../support/tracker.ts';
import { gatherBystanders } from '../bystanders.ts';
import type { Exchange } from '../exchange.ts';
import type { Workload } from '../workload.ts';
import { jobs } from './mixed-jobs.ts';

const LEAST_ALLOWED_SECONDS = 0.5;

/** Each job has a server of its own, so that its peak memory is its own. */
export const mixedLoads = Object.entries(jobs).map(([name, { description, ready }]): Workload => {
  let remark = '';
  return {
    name: `mixed-${name}`,
    description: `The slowest small request beside: ${description}`,
    unit: 'of the allowed',
    once: true,
    heapMb: 512,
    remark: () => remark,
    async prepare(exchange: Exchange) {
      const owner = await setUpOwner(exchange.server);
      const beside = await gatherBystanders(exchange, owner);
      const job = await ready(owner, exchange);
      // The upkeep that loading the data leaves to do is not the job's.
      for (const upkeep of ['vacuum analyze', 'checkpoint']) await exchange.server.sql(upkeep);
      return async () => {
        const { result: check, seconds, slowest } = await beside(job);
        await check();
        remark = `The job took ${seconds.toFixed(1)} s, and ${slowest.result} ${slowest.seconds.toFixed(2)} s`;
        return slowest.seconds / Math.max(LEAST_ALLOWED_SECONDS, seconds / 10);
      };
    },
  };
});
