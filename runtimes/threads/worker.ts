import process from 'node:process';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { type Slice, SliceJoiner, slicesOf } from '../../lib/core/value-slices.ts';
import type { Task } from '../../lib/platform/threads.ts';
import { runTask } from '../../lib/tracker/reports/tasks.ts';

/** A task arrives in slices, and `run` starts it. Each slice of its result is asked for with `next`. */
export type ToWorker = Slice | { type: 'run' | 'next' };
export type FromWorker = Slice | { type: 'end'; isSwollen: boolean } | { type: 'failure'; stack: string };

const SWOLLEN_BYTES = 96 * 2 ** 20;
/** A quicker task cannot have taken much memory, and measuring it has a cost. */
const QUICK_MS = 200;

const port = parentPort as MessagePort;
let task = new SliceJoiner<Task>();
let replies: Iterator<FromWorker> | undefined;

function isSwollen(): boolean {
  const { heapTotal, external } = process.memoryUsage();
  return heapTotal + external > SWOLLEN_BYTES;
}

function* repliesOf(result: unknown, tookMs: number): Generator<FromWorker> {
  yield* slicesOf([result]);
  replies = undefined;
  yield { type: 'end', isSwollen: tookMs > QUICK_MS && isSwollen() };
}

async function receive(message: ToWorker): Promise<void> {
  if (message.type === 'run') {
    const [start, result] = [performance.now(), runTask(task.value)];
    task = new SliceJoiner();
    replies = repliesOf(await result, performance.now() - start);
  } else if (message.type !== 'next') return task.add(message as Slice);
  port.postMessage(replies?.next().value);
}

port.on('message', (message: ToWorker) =>
  receive(message).catch((error) =>
    port.postMessage({ type: 'failure', stack: String(error?.stack ?? error) } satisfies FromWorker),
  ),
);
