import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';

/** Numbers from 0 up to 1. TEST_SEED tries other moments. */
export function seededRandom(stream = 0) {
  let state = Number(process.env.TEST_SEED ?? 1) * 7919 + stream * 104_729;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The server said to try again, which is the only refusal that a fault excuses. */
export class Unavailable extends Error {}

export function acknowledged(reply) {
  if (reply.status === 503) throw new Unavailable();
  expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
  return reply.body;
}

const isOutage = (error) =>
  error instanceof Unavailable ||
  (error instanceof TypeError && /^(fetch failed|terminated)$/.test(error.message));

export interface Client {
  name: string;
  /** One piece of work, which throws unless all of it was acknowledged. */
  step(random: () => number): Promise<unknown>;
  /** Compares what the server holds, once the load has stopped, with what it acknowledged. */
  verify?(): Promise<unknown>;
}

/** Runs every client over and over, through outages, with a pause of up to `maxPauseMs` between steps. */
export function startLoad(clients: Client[], maxPauseMs: number) {
  const surprises = [];
  let running = true;
  const states = clients.map((client) => ({ client, steps: 0, outcome: undefined }));
  const loops = states.map(async (state, at) => {
    const random = seededRandom(at + 1);
    while (running) {
      state.outcome = state.client.step(random).then(
        () => true,
        (error) => {
          if (!isOutage(error)) surprises.push(`${state.client.name}: ${error.stack}`);
          return false;
        },
      );
      const worked = await state.outcome;
      state.outcome = undefined;
      if (worked) state.steps++;
      if (!worked || maxPauseMs) await sleep(worked ? random() * maxPauseMs : 200);
    }
  });

  async function stop() {
    running = false;
    await Promise.all(loops);
  }

  return {
    stop,
    isBusy: (client) => states.some((state) => state.client === client && state.outcome),
    /** Waits until each of these clients has had more work acknowledged. */
    async progress(among = clients) {
      const goals = states
        .filter(({ client }) => among.includes(client))
        .map((state) => [state, state.steps + 2]);
      const behind = () =>
        goals.filter(([state, goal]) => state.steps < goal).map(([{ client }]) => client.name);
      await vi.waitFor(() => expect(surprises.length ? [] : behind()).toEqual([]), 120_000);
      expect(surprises).toEqual([]);
    },
    /** Call just before a fault. Gives the names of the clients whose work under way then failed. */
    async casualties() {
      const underWay = states.filter(({ outcome }) => outcome);
      const worked = await Promise.all(underWay.map(({ outcome }) => outcome));
      return underWay.filter((_, at) => !worked[at]).map(({ client }) => client.name);
    },
    async verify() {
      await stop();
      expect(surprises).toEqual([]);
      for (const client of clients) await client.verify?.();
    },
  };
}
