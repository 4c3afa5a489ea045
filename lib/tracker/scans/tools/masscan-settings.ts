import { Refusal } from '../../../core/refusal.ts';
import { AddressSet } from '../../values/address-set.ts';
import { rangeText } from '../../values/addresses.ts';
import { parsePorts } from './ports.ts';
import type { OwnSettings } from './tool.ts';

// masscan always reads this file first, and its targets and ports add to those of the command line.
// No option turns that off, and `--exclude` does not remove them reliably in 1.3.2.
const FILE = '/etc/masscan/masscan.conf';

/** How `--echo` shows `--ping`. */
const PING = 'I:0';

function refuse(what: string): never {
  throw new Refusal(
    'invalid',
    `masscan was not run, because ${FILE} ${what}. Remove that line from the file`,
  );
}

function valuesOf(printed: string, key: string): string[] {
  return [...printed.matchAll(new RegExp(`^${key} =(.*)`, 'gm'))].map(([, value = '']) => value.trim());
}

function portsWithin(spans: string[], allowed: number[]): number[] {
  const other = spans.find((span) => !/^[1-9][\d-]*$/.test(span));
  if (other) refuse(`adds the port ${other}`);
  const ports = spans.length > 0 ? parsePorts(spans.join()) : [];
  const ours = new Set(allowed);
  const added = ports.find((port) => !ours.has(port));
  return added ? refuse(`adds the port ${added}`) : ports;
}

export const masscanSettings: OwnSettings = {
  file: FILE,
  printFlag: '--echo',
  reach(printed, piece, profile) {
    const addresses = AddressSet.parse(valuesOf(printed, 'range'));
    const [added] = addresses.subtract(piece.addresses).intervals;
    if (added) refuse(`adds the target ${rangeText(added)}`);
    // These settings make masscan silently skip part of its work.
    if (valuesOf(printed, 'shard').some((shard) => shard !== '1/1')) refuse('sets shard');
    for (const key of ['resume-index', 'resume-count'])
      if (valuesOf(printed, key).length > 0) refuse(`sets ${key}`);

    const [list] = valuesOf(printed, 'ports');
    if (list === undefined) return piece;
    const spans = list.split(',').filter((span) => span && !(span === PING && profile === 'discovery'));
    return { addresses, ports: portsWithin(spans, piece.ports) };
  },
};
