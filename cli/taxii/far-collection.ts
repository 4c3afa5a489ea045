import process from 'node:process';
import { quote } from '../../lib/core/refusal.ts';
import { MAX_OBJECT_BYTES } from '../../lib/formats/json/bundle-reader.ts';
import { type Certificates, type Fetcher, portableFetcher } from '../../lib/platform/fetcher.ts';
import { findCollections } from '../../lib/upstream/discovery.ts';
import { objectsUrlOf } from '../../lib/upstream/read-source.ts';
import type { ReadOptions, Source } from '../../lib/upstream/source.ts';
import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { nativeFetcher } from '../terminal/fetcher.ts';
import { readWhole } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';
import { ROOT_OPTION } from './locate.ts';
import type { Exchange } from './remote.ts';

const MAX_PEM_BYTES = 1024 * 1024;
/** Someone is watching, and can stop it. */
const PATIENT = { replySecs: 300, waitSecs: 600, objectBytes: MAX_OBJECT_BYTES };

export const FAR_COLLECTION_OPTIONS: Options = {
  '-c, --collection <collection>': "A UUID, alias or title (required, unless --url is the collection's)",
  ...ROOT_OPTION,
  '--ca-certificate <file>': 'Also trust this CA, in PEM',
  '--client-certificate <file>': 'Present this certificate, in PEM',
  '--client-key <file>': 'Its unencrypted key, unless that file holds both',
};

/** A collection on any TAXII 2.1 server, and the way to it. */
export interface FarCollection {
  /** It has credentials only if it lies at the origin that they were given for. */
  source: Source;
  options: ReadOptions;
  exchange: Exchange;
}

async function readCertificates(input: Input): Promise<Certificates> {
  if (input.flag('client-key') && !input.flag('client-certificate'))
    throw new UsageError('--client-key needs --client-certificate');
  const read = async (option: string): Promise<string | undefined> => {
    const file = input.text(option);
    if (file === undefined) return undefined;
    const text = new TextDecoder().decode(await readWhole(file, MAX_PEM_BYTES));
    if (text.includes('-----BEGIN ')) return text;
    throw new Error(`${file} is not in PEM form, which --${option} needs`);
  };
  return {
    ca_certificate: await read('ca-certificate'),
    client_certificate: await read('client-certificate'),
    client_key: await read('client-key'),
  };
}

function fetcherOf({ fetch }: Exchange['server'], certificates: Certificates): Fetcher {
  if (fetch) return { get: ({ url, headers }) => fetch(new Request(url, { headers })) };
  // Only `fetch` goes through a proxy, on the runtimes that do so at all.
  const hasProxy = Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name));
  return hasProxy && !Object.values(certificates).some(Boolean) ? portableFetcher : nativeFetcher;
}

/** What `--url` itself names, or else the collection that `--collection` names there. */
export async function findFarCollection(
  input: Input,
  output: Output,
  connect: () => Promise<Exchange>,
): Promise<FarCollection> {
  const [name, certificates] = [input.text('collection'), await readCertificates(input)];
  if (/^https?:\/\//i.test(name ?? '')) throw new UsageError("Give a collection's URL as --url");
  const exchange = await connect().catch((error) => {
    if (!(error instanceof UsageError)) input.required('collection');
    throw error;
  });
  const { url, credentials } = exchange.server;
  const server: Source = { url, ...credentials, ...certificates };
  const options: ReadOptions = {
    fetcher: fetcherOf(exchange.server, certificates),
    everyVersion: false,
    limits: PATIENT,
    onWait: (secs) => output.note(`Waiting ${secs} s, as the server asks`),
  };
  const given = new URL(url);
  if (!name && !/^(\/taxii2)?\/*$/.test(given.pathname)) return { source: server, options, exchange };
  if (objectsUrlOf(given)) throw new UsageError("--url is already a collection's, so leave --collection out");

  const found = await findCollections(
    server,
    input.required('collection'),
    input.text('api-root-id'),
    options,
  );
  const [first, other] = found;
  if (!first || other) {
    const roots = new Set(found.map(({ root }) => root));
    throw new Error(
      roots.size > 1
        ? `Several API roots have a collection ${quote(name ?? '')}; choose with --api-root-id: ${[...roots].join(', ')}`
        : `Several collections have the title ${quote(name ?? '')}; give the id of one`,
    );
  }
  const trusted =
    first.url.origin === given.origin ? server : { ca_certificate: certificates.ca_certificate };
  return { source: { ...trusted, url: first.url.href }, options, exchange };
}
