import type { Exchange } from './exchange.ts';

/** Does the work once, throws if the server's answers were wrong, and gives the figure. */
export type Round = () => Promise<number>;

export interface Workload {
  /** What `--only` takes. */
  name: string;
  description: string;
  unit: string;
  /** Untimed. Each workload has a server and a database to itself. */
  prepare(exchange: Exchange): Promise<Round>;
}

export async function timed<Result>(work: () => Promise<Result>) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}
