import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AwsClient } from 'aws4fetch';
import { startDaemon } from './daemon.ts';
import { scratchFolder } from './paths.ts';

const BUCKET = 'parapet';
const PORT_FLAGS = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [
  `${part}.port`,
  `${part}.port.grpc`,
]);

/** SeaweedFS with one empty bucket, which takes only signed requests. TEST_WEED names `weed` if it is not on the PATH. */
export async function startSeaweed() {
  const [accessKey, secretKey] = ['parapet-test', randomUUID()];
  const identities = [
    { name: 'parapet', credentials: [{ accessKey, secretKey }], actions: ['Read', 'Write', 'List'] },
    { name: 'admin', credentials: [{ accessKey: 'admin', secretKey }], actions: ['Admin'] },
  ];
  const client = new AwsClient({
    accessKeyId: 'admin',
    secretAccessKey: secretKey,
    service: 's3',
    retries: 0,
  });

  async function send(
    port: number,
    method: string,
    path: string,
    body?: string,
    { bucket = BUCKET, headers = {} } = {},
  ): Promise<string> {
    const signal = AbortSignal.timeout(30_000);
    const response = await client.fetch(`http://127.0.0.1:${port}/${bucket}${path}`, {
      method,
      body,
      headers,
      signal,
    });
    const text = await response.text();
    if (!response.ok && !text.includes('BucketAlready')) throw new Error(`${response.status} ${text}`);
    return text;
  }

  const { ports, stop } = await startDaemon({
    portCount: PORT_FLAGS.length,
    command(free) {
      const home = scratchFolder();
      writeFileSync(join(home, 's3.json'), JSON.stringify({ identities }));
      return [
        process.env.TEST_WEED || 'weed',
        'server',
        `-dir=${home}`,
        '-ip=127.0.0.1',
        '-ip.bind=127.0.0.1',
        '-master.telemetry=false',
        '-master.electionTimeout=1s',
        '-master.volumeSizeLimitMB=256',
        '-volume.max=32',
        '-volume.minFreeSpace=0',
        `-filer.localSocket=${home}/filer.sock`,
        '-s3',
        `-s3.config=${home}/s3.json`,
        `-s3.localSocket=${home}/s3.sock`,
        '-s3.port.iceberg=0',
        ...PORT_FLAGS.map((flag, at) => `-${flag}=${free[at]}`),
      ];
    },
    async probe([port]) {
      await send(port, 'PUT', '');
      // Its first writes to a volume can take many seconds.
      for (const size of [1, 1_000_000]) await send(port, 'PUT', '/started', 'x'.repeat(size));
      await send(port, 'DELETE', '/started');
    },
  });

  const endpoint = `http://127.0.0.1:${ports[0]}`;
  return {
    settings: { s3: { endpoint, bucket: BUCKET, access_key_id: accessKey, secret_access_key: secretKey } },
    /** Any request, as the administrator. */
    admin: (method: string, bucket: string, path = '', body?: string, headers = {}) =>
      send(ports[0], method, path, body, { bucket, headers }),
    /** The names of the first 1,000 objects under a prefix. */
    async list(prefix = ''): Promise<string[]> {
      const listing = await send(ports[0], 'GET', `?list-type=2&prefix=${encodeURIComponent(prefix)}`);
      return [...listing.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, name]) => name);
    },
    async stop(): Promise<void> {
      await stop();
      // No flag moves these.
      for (const [at, flag] of PORT_FLAGS.entries())
        rmSync(`/tmp/seaweedfs-${flag.split('.')[0]}-grpc-${ports[at]}.sock`, { force: true });
    },
  };
}
