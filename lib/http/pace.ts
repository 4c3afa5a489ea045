import { Refusal } from '../core/refusal.ts';

/** The minimum rate of a request body, and how many seconds it may fall behind that rate. */
export interface Pace {
  kibASecond: number;
  lagSeconds: number;
}

/** Awaits the next part of a body. */
export type PacedRead = <Part extends { value?: Uint8Array | undefined }>(
  read: Promise<Part>,
) => Promise<Part>;

/** For the reads of one body. Only the time spent waiting for the sender counts against it. */
export function keepPace({ kibASecond, lagSeconds }: Pace): PacedRead {
  const stalled = (): Refusal =>
    new Refusal(
      'timed_out',
      `The request body stalled: it may fall at most ${lagSeconds} seconds behind ${kibASecond} KiB a second`,
    );
  let spareMs = lagSeconds * 1000;
  return async (read) => {
    const asked = performance.now();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const part = await new Promise<Awaited<typeof read>>((resolve, reject) => {
      timer = setTimeout(() => reject(stalled()), Math.max(0, spareMs));
      (read as Promise<Awaited<typeof read>>).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
    const earnedMs = ((part.value?.length ?? 0) / 1024 / kibASecond) * 1000;
    spareMs = Math.min(lagSeconds * 1000, spareMs - (performance.now() - asked) + earnedMs);
    return part;
  };
}
