import { type Handler, LINGER_MS } from './listener.ts';

type Reader = ReadableStreamDefaultReader<Uint8Array>;

/** A body this small fits the sockets' buffers, so its sender is never blocked. */
const BUFFERED_BYTES = 64 * 1024;
const STALLED_MS = 2000;

/** Reads to the end, or until the sender pauses or the time is up. */
async function discard(reader: Reader, maxPauseMs: number): Promise<void> {
  const deadline = performance.now() + LINGER_MS;
  for (let more = true; more && performance.now() < deadline; ) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    more = await new Promise<boolean>((resolve) => {
      timer = setTimeout(() => resolve(false), maxPauseMs);
      reader.read().then(
        ({ done }) => resolve(!done),
        () => resolve(false),
      );
    });
    clearTimeout(timer);
  }
}

/** For Bun, which may stop reading a refused body and so leave its sender stuck. */
export function withLinger(fetch: Handler): Handler {
  return async (request, connection) => {
    const { method, headers, url } = request;
    const length = headers.get('Content-Length');
    const small = length !== null && Number(length) <= BUFFERED_BYTES;
    if (small || method === 'GET' || method === 'HEAD' || !request.body) return fetch(request, connection);

    // The app is given a stream of its own, so that the rest can be read here after the app stops reading.
    const reader = request.body.getReader();
    const pull = async (controller: ReadableStreamDefaultController): Promise<void> => {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    };
    const body = new ReadableStream({ pull }, { highWaterMark: 0 });
    const response = await fetch(
      new Request(url, { method, headers, body, signal: request.signal }),
      connection,
    );

    // This connection closes with the response, so the body must be read before responding.
    if (/close/i.test(headers.get('Connection') ?? '')) await discard(reader, STALLED_MS);
    else
      void discard(reader, LINGER_MS)
        .then(() => reader.cancel())
        .catch(() => {});
    return response;
  };
}
