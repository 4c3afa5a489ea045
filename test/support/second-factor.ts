import { createHmac } from 'node:crypto';
import { PASSWORD } from './tracker.ts';

export const stepNow = () => Math.floor(Date.now() / 30_000);

/** RFC 4226, written apart from the server's library. */
export function codeOf(secret, step = stepNow()) {
  const bits = [...secret].map((letter) =>
    'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'),
  );
  const key = Buffer.from(
    bits
      .join('')
      .match(/.{8}/g)
      .map((byte) => Number.parseInt(byte, 2)),
  );
  const counter = Buffer.alloc(8);
  counter.writeBigUInt64BE(BigInt(step));
  const mac = createHmac('sha1', key).update(counter).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

/** Gives the client's user a second factor. `nextCode` works for at least 60 seconds. */
export async function enrol(client) {
  const { secret } = await client.post('/account/second-factor', { password: PASSWORD });
  const step = stepNow();
  const firstCode = codeOf(secret, step);
  const { recovery_codes } = await client.post('/account/second-factor/confirm', { code: firstCode });
  return { secret, firstCode, nextCode: codeOf(secret, step + 1), recoveryCodes: recovery_codes };
}
