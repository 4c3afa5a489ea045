import { webStreamOf } from '../../../core/streams.ts';
import type { Chunks, TempFile } from '../../../platform/archive-host.ts';

const MAX_IDLE_SECONDS = 120;

/** A temporary file that is read while it is written, each at its own pace. */
export class Spool {
  readonly #file: TempFile;
  #wake = (): void => {};
  #ending: { error?: unknown } | undefined;
  isClosed = false;

  constructor(file: TempFile) {
    this.#file = file;
  }

  get size(): number {
    return this.#file.size;
  }

  /** Once it is closed, the rest is dropped. */
  async write(chunks: Chunks): Promise<void> {
    for await (const chunk of chunks) {
      if (this.isClosed) continue;
      await this.#file.append([chunk]).catch((error) => {
        if (!this.isClosed) throw error;
      });
      this.#wake();
    }
  }

  /** After an error the reader gets what was written, and then the error. */
  end(error?: unknown): void {
    this.#ending = { error };
    this.#wake();
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    await this.#file.close().catch(() => {});
  }

  /** Closes the spool when the reader finishes, leaves or stalls. */
  read(): ReadableStream<Uint8Array> {
    return webStreamOf(this.#chunks());
  }

  async *#chunks(): AsyncGenerator<Uint8Array> {
    let idle: ReturnType<typeof setTimeout> | undefined;
    try {
      for (let at = 0; at < this.size || !this.#ending; ) {
        if (at === this.size)
          await new Promise<void>((resolve) => {
            this.#wake = resolve;
          });
        for await (const chunk of this.#file.read(at, this.size)) {
          at += chunk.length;
          idle = setTimeout(() => this.close(), MAX_IDLE_SECONDS * 1000);
          yield chunk;
          clearTimeout(idle);
        }
      }
      if (this.#ending.error) throw this.#ending.error;
    } finally {
      clearTimeout(idle);
      await this.close();
    }
  }
}
