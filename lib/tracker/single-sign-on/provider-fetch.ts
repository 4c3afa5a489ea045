import { isPrivateChannel } from '../../config/single-sign-on.ts';
import { quote } from '../../core/refusal.ts';
import { joinChunks } from '../../http/body.ts';

const MAX_REPLY_BYTES = 1024 * 1024;

type ProviderFetch = (
  url: string,
  request: { method: string; headers: Record<string, string>; body?: unknown },
) => Promise<Response>;

/** The provider names its own endpoints, so each is checked as the issuer was. */
export function requirePrivateChannel(url: string): void {
  if (!isPrivateChannel(url)) throw new Error(`${quote(url)} does not use https`);
}

async function* boundedChunks({ body }: Response): AsyncGenerator<Uint8Array> {
  const reader = body?.getReader();
  let size = 0;
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    size += value.length;
    if (size > MAX_REPLY_BYTES) {
      await reader.cancel();
      throw new Error(`its reply is larger than ${MAX_REPLY_BYTES} bytes`);
    }
    yield value;
  }
}

/** A `fetch` that follows no redirect, and has read the whole reply within the deadline. */
export function providerFetch(seconds: number): ProviderFetch {
  return async (url, { method, headers, body }) => {
    requirePrivateChannel(url);
    const signal = AbortSignal.timeout(seconds * 1000);
    try {
      const form = body instanceof URLSearchParams ? body : null;
      const reply = await fetch(url, { method, headers, body: form, redirect: 'manual', signal });
      const bytes = await joinChunks(boundedChunks(reply), () => 0);
      return new Response(bytes.length > 0 ? bytes : null, { status: reply.status, headers: reply.headers });
    } catch (error) {
      throw signal.aborted ? new Error(`no answer within ${seconds} s`) : error;
    }
  };
}
