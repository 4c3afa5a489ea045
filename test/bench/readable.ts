import type { Exchange } from './exchange.ts';
import { postForAtMost } from './peer.ts';
import type { Target } from './target.ts';

export const READABLE_OBJECTS = 20_000;
const PEER_LOADING_SECONDS = 15;

export interface Source {
  target: Target;
  path: string;
  objects: { id: string }[];
}

export type Sources = { parapet: Source; floor: Source; peer?: Source };

async function load(target: Target, patience: number): Promise<Source> {
  const path = await target.newCollection();
  return { target, path, objects: (await postForAtMost(target, path, READABLE_OBJECTS, patience)).objects };
}

/** The fixture of the reading workloads. The floor reads the very rows that Parapet wrote. */
export async function readable(_server: unknown, exchange: Exchange): Promise<Sources> {
  const parapet = await load(exchange, Number.POSITIVE_INFINITY);
  const floor = { ...parapet, target: await exchange.floor() };
  const peer = exchange.peer && (await load(exchange.peer, PEER_LOADING_SECONDS));
  if (peer && peer.objects.length < READABLE_OBJECTS)
    exchange.peer.notes.add(
      `is slow to fill, so reads go over ${peer.objects.length.toLocaleString('en')} objects`,
    );
  return { parapet, floor, peer };
}
