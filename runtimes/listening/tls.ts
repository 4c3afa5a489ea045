import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Settings } from '../../lib/config/settings.ts';
import { explain } from '../../lib/core/errors.ts';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import type { TlsIdentity } from './listener.ts';

async function readPem<Parsed>(
  setting: string,
  path: string,
  expected: string,
  parse: (pem: string) => Parsed,
): Promise<[string, Parsed]> {
  const bytes = await readFile(path).catch(explain(`cannot read ${setting}`));
  try {
    const pem = decodeText(bytes, path);
    return [pem, parse(pem)];
  } catch {
    throw new Error(`${setting}: ${path} does not hold ${expected} in PEM form`);
  }
}

/** Reads the certificate and key. They are checked here, as some runtimes would only fail each handshake. */
export async function readTlsIdentity(paths: Settings['tls']): Promise<TlsIdentity | undefined> {
  if (!paths.cert && !paths.key) return undefined;
  if (!paths.cert || !paths.key) throw new Error('tls.cert and tls.key must be set together');

  const [cert, certificate] = await readPem(
    'tls.cert',
    paths.cert,
    'a certificate',
    (pem) => new X509Certificate(pem),
  );
  const [key, privateKey] = await readPem(
    'tls.key',
    paths.key,
    'an unencrypted private key',
    createPrivateKey,
  );
  if (!certificate.checkPrivateKey(privateKey))
    throw new Error(`tls.key: ${paths.key} is not the key of the certificate in ${paths.cert}`);
  return { cert, key };
}
