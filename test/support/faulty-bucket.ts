import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/** `cut` and `stall` strike in mid-stream: a download is half sent, and an upload is stored but not answered. */
export type Fault = 'refuse' | 'hang' | 'cut' | 'stall';

type Answer = [status: number, body?: string, headers?: Record<string, string>];
type Intercept = (request: IncomingMessage, body: Buffer) => Answer | undefined | false;

/** The little of S3 that the store uses, in memory, failing on demand. Signing is tested against SeaweedFS. */
export async function startFaultyBucket() {
  const objects = new Map<string, Buffer>();
  const requests: string[] = [];
  let plan = { method: '', fault: 'refuse' as Fault, times: 0, spared: 0 };
  let intercept: Intercept | undefined;
  let beforeDownload: (() => Promise<unknown>) | undefined;

  const server = createServer(async (request, response) => {
    const { method = '', url = '' } = request;
    requests.push(method);
    const fault = plan.method === method && plan.spared-- <= 0 && plan.times-- > 0 ? plan.fault : undefined;
    if (fault === 'hang') return;
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    if (fault === 'refuse') return response.writeHead(503).end('<Error><Code>SlowDown</Code></Error>');

    const answer = intercept?.(request, body);
    if (answer) return response.writeHead(answer[0], answer[2]).end(answer[1]);
    if (method === 'GET') await beforeDownload?.();
    if (method === 'PUT') objects.set(url, body);
    if (method === 'DELETE') objects.delete(url);
    const content = method === 'GET' ? objects.get(url) : Buffer.alloc(0);
    if (!content) return response.writeHead(404).end('<Error><Code>NoSuchKey</Code></Error>');
    response.setHeader('Content-Length', content.length);
    if (!fault) return response.end(content);
    if (content.length > 0)
      await new Promise((sent) => response.write(content.subarray(0, content.length >> 1), sent));
    if (fault === 'cut') response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    settings: { s3: { endpoint, bucket: 'files', access_key_id: 'id', secret_access_key: 'the-s3-secret' } },
    /** By path. */
    objects,
    /** The method of each request so far. */
    requests,
    /** After `spared` more requests with this method, the next `times` fail. */
    fail(method: string, fault: Fault, { times = Number.POSITIVE_INFINITY, spared = 0 } = {}) {
      plan = { method, fault, times, spared };
    },
    /** From now on this sees each request first, and may answer it. */
    intercept(given?: Intercept) {
      intercept = given;
    },
    /** The next download waits for this. */
    meanwhile(work: () => Promise<unknown>) {
      beforeDownload = () => {
        beforeDownload = undefined;
        return work();
      };
    },
    mend() {
      plan.times = 0;
    },
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
