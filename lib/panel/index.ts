import { Hono } from 'hono';
import { Refusal } from '../core/refusal.ts';
import { compress, compressible } from '../http/compression.ts';
import { toRefusal } from '../http/failure.ts';
import { createPeerOf } from '../http/peer.ts';
import { type App, type Connection, type HostOptions, withHostDefaults } from '../platform/host.ts';
import { sessionTokenOf } from '../tracker/identity/session-cookie.ts';
import { requireKnownHost } from '../tracker/server/browser-guards.ts';
import { assets } from './assets.ts';
import { CONTENT_SECURITY_POLICY, renderPage } from './page.ts';

const MEDIA_TYPES: Record<string, string> = {
  js: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  svg: 'image/svg+xml',
};

const SECURITY_HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
};

/** The web panel: its page at `/`, and its files under `/panel`. It needs the tracker beside it. */
export function createPanelApp(options: HostOptions): App {
  const host = withHostDefaults(options);
  const peerOf = createPeerOf(host);
  const fileNames = Object.keys(assets);
  const app = new Hono<{ Bindings: Connection }>();

  app.get('/', (c) => {
    const request = c.req.raw;
    requireKnownHost(request, peerOf(request, c.env), host.settings);
    if (fileNames.length === 0) throw new Refusal('unavailable', 'The panel is not built; run npm run build');
    const page = renderPage(fileNames, Boolean(sessionTokenOf(request)));
    return c.html(page, 200, { ...SECURITY_HEADERS, 'Cache-Control': 'no-store' });
  });

  app.get('/panel/:name', (c) => {
    const name = c.req.param('name');
    const text = fileNames.includes(name) ? assets[name] : undefined;
    if (text === undefined) throw new Refusal('not_found', 'The panel has no such file; reload the page');
    const headers = {
      ...SECURITY_HEADERS,
      'Content-Type': MEDIA_TYPES[name.slice(name.lastIndexOf('.') + 1)] ?? 'text/plain',
      // Each name holds a hash of its content.
      'Cache-Control': 'public, max-age=31536000, immutable',
    };
    return compress(host, c.req.raw, compressible(text, { headers }));
  });

  return app.onError((error, c) => {
    const { message, status } = toRefusal(error, c.req.raw, host.logger);
    return c.text(message, status, SECURITY_HEADERS);
  });
}
