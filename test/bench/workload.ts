import type { Exchange } from './exchange.ts';

/** Does the work once, throws if the server's answers were wrong, and gives the figure. */
export type Round = () => Promise<number>;

/** The same work for each side. Their rounds are interleaved, and the table gives the ratios. */
interface Sides {
  parapet: Round;
  floor?: Round;
  peer?: Round;
}

export type Side = keyof Sides;

export interface Workload {
  /** What `--only` takes. */
  name: string;
  description: string;
  unit: string;
  /** A whole run measures it on every runtime and database. */
  everywhere?: boolean;
  /** A round takes so long that there is only one, with none to warm up. */
  once?: boolean;
  /** The limit of its server's heap. */
  heapMb?: number;
  /** What its last round found, beside the figure. */
  remark?(): string;
  /** Untimed. Workloads with the same fixture share it and its server; any other has a server to itself. */
  fixture?(server: Exchange['server'], exchange: Exchange): Promise<unknown>;
  /** Untimed. */
  prepare(exchange: Exchange, fixture: never): Promise<Round | Sides>;
}

export async function timed<Result>(work: () => Promise<Result>) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}
