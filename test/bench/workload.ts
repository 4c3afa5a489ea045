import type { Exchange } from './exchange.ts';

/** Does the work once, throws if the server's answers were wrong, and gives the figure. */
export type Round = () => Promise<number>;

export interface Workload {
  /** What `--only` takes. */
  name: string;
  description: string;
  unit: string;
  /** Untimed. Workloads with the same fixture share it and its server; any other has a server to itself. */
  fixture?(server: Exchange['server']): Promise<unknown>;
  /** Untimed. */
  prepare(exchange: Exchange, fixture: never): Promise<Round>;
}

export async function timed<Result>(work: () => Promise<Result>) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}
