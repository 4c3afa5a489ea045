import { AddressSet } from '../../values/address-set.ts';
import { addressNumber, addressText, type Interval } from '../../values/addresses.ts';
import type { PlanPart } from '../guard/addresses.ts';
import type { ScanChoice } from '../guard/rules.ts';
import type { TaskPlan } from '../guard/task.ts';
import { tools } from '../tools/index.ts';
import { portsText } from '../tools/ports.ts';
import type { RunSpec } from '../tools/tool.ts';

// A task runs as one piece after another, each one run of its tool. Work is counted in probes:
// addresses times ports.

/** A piece that was quicker than this is followed by one of twice its size. */
const QUICK_PIECE_MS = 60_000;
/** A piece that was interrupted is tried again this much smaller, until one fits between the interruptions. */
const SHRINK_FACTOR = 4;

const IPV4 = new AddressSet([{ first: 0n, last: 2n ** 32n - 1n }]);

/** Addresses of one family. */
export interface TaskPiece extends PlanPart {
  /** It includes the last ports of its addresses, so they are done after it. */
  endsAddresses: boolean;
  /** The most probes that it could have held. */
  size: number;
}

/** What a task's row remembers, so that another attempt can go on from there. */
export interface Checkpoint {
  /** The addresses that need no more pieces, as first and last of each interval. */
  done: [first: string, last: string][];
  /** For an address whose ports take several pieces, the last port that is done. */
  begun: Record<string, number>;
  /** The `begun` addresses that a piece left unexamined. */
  missed: string[];
  /** The hosts that the result has counted, and that a later piece may report again. */
  counted: string[];
  /** The size of the next piece, if the tool's first guess no longer holds. */
  probes?: number | undefined;
  /** When the first completed piece began, in milliseconds since 1970. */
  since?: number;
  /** A completed piece left some of its addresses or ports unexamined. */
  hasGaps?: boolean;
  /** How many runs have been recorded. */
  runs: number;
}

export const NOTHING_DONE: Checkpoint = { done: [], begun: {}, missed: [], counted: [], runs: 0 };

function doneAddresses({ done }: Checkpoint): AddressSet {
  return new AddressSet(
    done.map(([first, last]) => ({ first: addressNumber(first), last: addressNumber(last) })),
  );
}

export function probesIn(parts: PlanPart[]): number {
  return parts.reduce((sum, { addresses, ports }) => sum + Number(addresses.size) * ports.length, 0);
}

/** What is left of a plan, with the addresses that were begun first. */
export function partsLeft({ parts }: TaskPlan, checkpoint: Checkpoint): PlanPart[] {
  const begun = Object.entries(checkpoint.begun).flatMap(([address, lastPort]) =>
    parts.map(({ addresses, ports }) => ({
      addresses: addresses.intersect(AddressSet.parse([address])),
      ports: ports.filter((port) => port > lastPort),
    })),
  );
  const touched = doneAddresses(checkpoint).union(AddressSet.parse(Object.keys(checkpoint.begun)));
  const fresh = parts.map(({ addresses, ports }) => ({ addresses: addresses.subtract(touched), ports }));
  return [...begun, ...fresh].filter((part) => probesIn([part]) > 0);
}

function lowest({ intervals }: AddressSet, count: number): AddressSet {
  const taken: Interval[] = [];
  let room = BigInt(count);
  for (const { first, last } of intervals) {
    if (room <= 0n) break;
    taken.push({ first, last: last - first < room ? last : first + room - 1n });
    room -= last - first + 1n;
  }
  return new AddressSet(taken);
}

export function sizeOfNext({ tool, options }: ScanChoice, part: PlanPart, { probes }: Checkpoint): number {
  return probes ?? Math.ceil(tools[tool].firstPiece?.(options, part.ports.length) ?? Infinity);
}

/** The start of a part, in about as many probes as `size`. */
export function cutPiece(
  { tool, profile }: ScanChoice,
  { addresses, ports }: PlanPart,
  size: number,
): TaskPiece {
  const ipv4 = addresses.intersect(IPV4);
  const family = ipv4.size > 0n ? ipv4 : addresses;
  const fitting = size / ports.length;
  if (family.size <= fitting) return { addresses: family, ports, size, endsAddresses: true };
  // Only silence on all of its ports shows that a host is down.
  if (fitting < 1 && tools[tool].profiles[profile]?.stage !== 'discovery')
    return { addresses: lowest(family, 1), ports: ports.slice(0, size), size, endsAddresses: false };
  // A power of two keeps the pieces of a block whole blocks.
  const count = 2 ** Math.floor(Math.log2(Math.max(1, fitting)));
  return { addresses: lowest(family, count), ports, size, endsAddresses: true };
}

export function runSpecOf({ profile, options }: ScanChoice, { addresses, ports }: PlanPart): RunSpec {
  const targets = addresses.toTargets();
  return {
    profile,
    options,
    targets,
    ipv6: targets.some((block) => block.includes(':')),
    ports: portsText(ports),
  };
}

/** `examined` is false if the tool left the piece's one address out. */
export function afterPiece(checkpoint: Checkpoint, piece: TaskPiece, examined: boolean): Checkpoint {
  const { addresses, ports, endsAddresses } = piece;
  if (!endsAddresses) {
    const address = addressText((addresses.intervals[0] as Interval).first);
    return {
      ...checkpoint,
      begun: { ...checkpoint.begun, [address]: ports.at(-1) as number },
      missed: examined ? checkpoint.missed : [...new Set([...checkpoint.missed, address])],
    };
  }
  const { intervals } = doneAddresses(checkpoint).union(addresses);
  const isLeft = (address: string): boolean => !addresses.has(addressNumber(address));
  return {
    ...checkpoint,
    done: intervals.map(({ first, last }) => [addressText(first), addressText(last)]),
    begun: Object.fromEntries(Object.entries(checkpoint.begun).filter(([address]) => isLeft(address))),
    missed: checkpoint.missed.filter(isLeft),
    counted: checkpoint.counted.filter(isLeft),
  };
}

/** Doubles the size after a quick piece, unless that was only a small remainder. */
export function sizeAfterCompleted(piece: TaskPiece, tookMs: number): number {
  return tookMs < QUICK_PIECE_MS && 2 * probesIn([piece]) > piece.size ? 2 * piece.size : piece.size;
}

export function sizeAfterInterrupted(piece: TaskPiece): number {
  return Math.ceil(probesIn([piece]) / SHRINK_FACTOR);
}
