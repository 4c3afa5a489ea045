import { parseArgs } from 'node:util';

const { scale = '1' } = parseArgs({ options: { scale: { type: 'string' } }, strict: false }).values;
if (!/^([1-9]|10)$/.test(String(scale))) {
  console.error('--scale must be a whole number from 1 to 10');
  process.exit(2);
}

/** `--scale N` multiplies the data of the tracker, import, report, intel and poll workloads. */
export const SCALE = Number(scale);

export const counted = (count: number) => count.toLocaleString('en');

/** The nth address from 198.18.0.0 on. */
export const nthAddress = (n: number) => `198.${18 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`;
