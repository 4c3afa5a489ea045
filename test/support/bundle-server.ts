import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll } from 'vitest';

interface Published {
  objects: object[];
  /** The `Authorization` header that it demands. */
  authorization?: string;
  /** The answer waits for this. */
  held?: Promise<unknown>;
}

/** Serves STIX bundles on loopback. `publish` gives a bundle's address, and later changes to it are served. */
export function useBundleServer() {
  const bundles: Published[] = [];
  const server = createServer(async ({ url, headers }, response) => {
    const bundle = bundles[Number.parseInt(url.slice(1), 10)];
    if (!bundle) return response.writeHead(404).end();
    if (headers.authorization !== bundle.authorization) return response.writeHead(401).end();
    await bundle.held;
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify({ type: 'bundle', objects: bundle.objects }));
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening').then(() => {}));
  afterAll(() => {
    server.close();
    server.closeAllConnections();
  });
  return {
    publish: (bundle: Published) =>
      `http://127.0.0.1:${(server.address() as AddressInfo).port}/${bundles.push(bundle) - 1}.json`,
  };
}
