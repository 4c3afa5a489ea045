import { inspect } from 'node:util';
import { expect } from 'vitest';
import { randomFrom } from './mutate.ts';

const SEED = process.env.MUTATION_SEED ?? '1';
const ROUNDS = Number(process.env.MUTATION_ROUNDS ?? 1);

/** Far beyond any honest answer, even on a busy machine. */
export const HANG_MS = 30_000;

const readable = (content) => (Buffer.isBuffer(content) ? content.toString('latin1') : content);

function shown(input) {
  const text = inspect(input?.method ? { ...input, body: readable(input.body) } : readable(input), {
    depth: 8,
    maxStringLength: null,
    breakLength: Number.POSITIVE_INFINITY,
  });
  return text
    .replace(/(.{1,40}?)\1{20,}/g, (run, unit) => `«${unit} × ${run.length / unit.length}»`)
    .slice(0, 2000);
}

/**
 * Gives `attempt` so many inputs from `make` in each round. It says whether one was accepted, and throws
 * on a fault. Fails with one input for each kind of fault, and gives the number accepted.
 */
export async function runTrials(name: string, perRound: number, make, attempt) {
  const random = randomFrom(`${SEED} ${name}`);
  const faults = new Map();
  const count = perRound * ROUNDS;
  let accepted = 0;
  let slowest = { ms: 0, input: undefined };
  for (let trial = 0; trial < count && faults.size < 5; trial++) {
    const input = make(random);
    const started = performance.now();
    try {
      if (await attempt(input)) accepted++;
    } catch (error) {
      const kind = String(error.message).slice(0, 40);
      if (!faults.has(kind)) faults.set(kind, `${String(error.stack).slice(0, 700)}\non ${shown(input)}`);
    }
    const ms = Math.round(performance.now() - started);
    if (ms > slowest.ms) slowest = { ms, input };
  }
  if (ROUNDS > 1) {
    const culprit = slowest.ms > 500 ? ` on ${shown(slowest.input)}` : '';
    process.stdout.write(
      `${name}: ${count} inputs, ${accepted} accepted, slowest ${slowest.ms} ms${culprit}\n`,
    );
  }
  if (faults.size > 0) expect.fail(`With MUTATION_SEED=${SEED}:\n${[...faults.values()].join('\n\n')}`);
  return accepted;
}
