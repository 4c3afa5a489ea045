import { Refusal } from './refusal.ts';

const SLICE_MS = 10;
/** The embedded database answers about one statement between two slices, so others would soon queue up. */
const [LONG_WORK_MS, LONG_WORK_SLICE_MS] = [200, 4];

export function requireCaller(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Refusal('timed_out', 'The client left before the work was done');
}

/**
 * For long computations: await the returned function often, and other requests keep being served.
 * With a request's signal, it throws once the client has left.
 */
export function createYielder(signal?: AbortSignal): () => Promise<void> | undefined {
  const start = performance.now();
  let sliceEnd = start + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    requireCaller(signal);
    return new Promise<void>((resolve) =>
      setTimeout(() => {
        const now = performance.now();
        sliceEnd = now + (now - start < LONG_WORK_MS ? SLICE_MS : LONG_WORK_SLICE_MS);
        resolve();
      }),
    );
  };
}
