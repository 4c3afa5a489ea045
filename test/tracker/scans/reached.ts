import { addressText, parseRange } from '../../../lib/tracker/values/addresses.ts';

/** Each address of these addresses and blocks. Names are left out. */
export function expanded(targets: string[]): string[] {
  return targets
    .filter((target) => /^[\d./]+$/.test(target))
    .map(parseRange)
    .flatMap(({ first, last }) =>
      Array.from({ length: Number(last - first) + 1 }, (_, at) => addressText(first + BigInt(at))),
    );
}

/** What the stand-in was told to probe as nmap, with its targets on the command line. */
export function reachedBy(calls: { args: string[] }[]) {
  return calls.flatMap(({ args }) => {
    if (!args.includes('--')) throw new Error(`No targets in ${args.join(' ')}`);
    const ports = args[args.indexOf('-p') + 1];
    return expanded(args.slice(args.indexOf('--') + 1)).map((address) => ({ address, ports }));
  });
}
