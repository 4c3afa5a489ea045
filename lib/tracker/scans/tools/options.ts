import { z } from 'zod';
import { integer } from '../../../formats/input/fields.ts';
import { converted } from '../../operations/fields.ts';
import { parsePorts, portsText } from './ports.ts';

/** With 10,000 excluded ports cut out, the list still fits one argument of 128 KiB. */
const MAX_PORTS_CHARACTERS = 8000;
const MAX_RATE = 100_000;
const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

const TIMING_NAMES = ['paranoid', 'sneaky', 'polite', 'normal', 'aggressive', 'insane'];

function asPortsText(value: unknown): unknown {
  const parts = [value].flat();
  return parts.every((part) => typeof part === 'number' || typeof part === 'string')
    ? parts.join(',')
    : value;
}

function asTimingNumber(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const spelled = value.trim().toLowerCase();
  return TIMING_NAMES.includes(spelled) ? TIMING_NAMES.indexOf(spelled) : spelled.replace(/^t(?=\d$)/, '');
}

const portList = converted(z.string().max(MAX_PORTS_CHARACTERS), (text) => portsText(parsePorts(text)));

/** Everything that a caller can say to a tool. Each value is parsed, and rendered again by us. */
export const scanOptions = z
  .strictObject({
    ports: z.preprocess(asPortsText, portList).describe("In place of the profile's ports: 22,80,8000-8100"),
    rate: integer(1, MAX_RATE).describe('Most packets a second, for each task'),
    timing: z
      .preprocess(asTimingNumber, integer(0, 5))
      .describe("nmap's timing template, from 0 (slowest) to 5"),
    timeout: integer(1, MAX_TIMEOUT_SECONDS).describe('Seconds after which a task is stopped'),
  })
  .partial();
export type ScanOptions = z.output<typeof scanOptions>;
