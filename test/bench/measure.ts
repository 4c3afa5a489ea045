import { type Setup, withExchange } from './exchange.ts';
import { forgetPeak, peakMemory } from './memory.ts';
import type { Result } from './report.ts';
import type { Round, Side, Workload } from './workload.ts';

/** One round of each side to warm up, and then the sides in turn, in alternating order. */
async function interleave(sides: [Side, Round][], rounds: number, warmUp: boolean) {
  const figures: Result['figures'] = Object.fromEntries(sides.map(([side]) => [side, []]));
  if (warmUp) for (const [, round] of sides) await round();
  for (let done = 0; done < rounds; done++) {
    for (const [side, round] of done % 2 ? sides.toReversed() : sides) figures[side].push(await round());
  }
  return figures;
}

/** Runs workloads that share a fixture on one new server, and reports each as it ends. */
export function measure(
  group: Workload[],
  setup: Setup,
  rounds: number,
  report: (workload: Workload, result: Result) => void,
) {
  return withExchange(
    async (exchange, floorPid) => {
      const fixture = await group[0].fixture?.(exchange.server, exchange);
      for (const workload of group) {
        const prepared = await workload.prepare(exchange, fixture as never);
        const sides = typeof prepared === 'function' ? { parapet: prepared } : prepared;
        for (const pid of [exchange.server.pid, floorPid()]) forgetPeak(pid);
        const taking = Object.entries(sides).filter(([, round]) => round) as [Side, Round][];
        const figures = await interleave(taking, workload.once ? 1 : rounds, !workload.once);
        const peaks = {
          parapet: peakMemory(exchange.server.pid),
          floor: figures.floor && peakMemory(floorPid()),
        };
        report(workload, { figures, peaks });
      }
    },
    { ...setup, heapMb: group[0].heapMb },
  );
}
