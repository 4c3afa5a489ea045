import { Refusal } from './refusal.ts';

const SLICE_MS = 10;

export function requireCaller(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Refusal('timed_out', 'The client left before the work was done');
}

/**
 * For long computations: await the returned function often, and other requests keep being served.
 * With a request's signal, it throws once the client has left.
 */
export function createYielder(signal?: AbortSignal): () => Promise<void> | undefined {
  let sliceStart = performance.now();
  return () => {
    if (performance.now() - sliceStart < SLICE_MS) return undefined;
    requireCaller(signal);
    return new Promise<void>((resolve) =>
      setTimeout(() => {
        sliceStart = performance.now();
        resolve();
      }),
    );
  };
}
