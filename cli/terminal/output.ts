import process from 'node:process';
import { align, type Columns, cellsOf } from './table.ts';
import { counted, escapeForTerminal, escapeJsonForTerminal } from './text.ts';

const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

function canDraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

function bold(text: string): string {
  return canDraw(process.stdout) && !process.env.NO_COLOR ? `\x1b[1m${text}\x1b[0m` : text;
}

/** Results go to standard output, and everything else to standard error. Control characters are always escaped. */
export class Output {
  /** Whether results are printed as JSON. */
  json = false;
  #written: Promise<unknown>[] = [];
  #failure: NodeJS.ErrnoException | undefined;
  #showsProgress = canDraw(process.stderr);
  #progressDrawnAt: number | undefined;

  constructor() {
    // Each write's callback gets its error. Without a listener, a closed pipe would crash the program.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  }

  /** `value` under `--json`, and otherwise the lines. */
  result(value: unknown, ...lines: string[]): void {
    if (this.json) this.#print([escapeJsonForTerminal(JSON.stringify(value, null, 2))]);
    else this.lines(lines);
  }

  lines(lines: string[]): void {
    this.#print(lines.map(escapeForTerminal));
  }

  /** Aligned under headings on a terminal, and tab-separated without them in a pipe. */
  table<Row>(noun: string, rows: Row[], columns: Columns<Row>): void {
    const cells = rows.map((row) => cellsOf(row, columns));
    if (this.json) this.result(rows);
    else if (!process.stdout.isTTY) this.#print(cells.map((row) => row.join('\t')));
    else if (rows.length === 0) this.note(`No ${noun}s`);
    else {
      const [headings = '', ...lines] = align([Object.keys(columns), ...cells]);
      this.#print([bold(headings), ...lines]);
    }
  }

  note(line: string): void {
    this.#clearProgress();
    this.#send(process.stderr, `${escapeForTerminal(line)}\n`);
  }

  /** Shown on a terminal only, until the next output. Without a total it is a count. */
  progress(verb: string, noun: string, done: number, total?: number): void {
    const now = performance.now();
    if (!this.#showsProgress || now - (this.#progressDrawnAt ?? -REDRAW_MS) < REDRAW_MS) return;
    this.#progressDrawnAt = now;
    const filled = '#'.repeat(total ? Math.round(BAR_WIDTH * Math.min(1, done / total)) : 0);
    const state = total
      ? `[${filled.padEnd(BAR_WIDTH)}] ${done} of ${counted(total, noun)}`
      : counted(done, noun);
    this.#send(process.stderr, CLEAR_LINE + `${verb} ${state}`.slice(0, (process.stderr.columns || 80) - 1));
  }

  /** Writes a JSON document that comes in parts of whole characters, at the reader's pace. */
  async document(parts: AsyncIterable<Uint8Array>): Promise<void> {
    const { stdout } = process;
    // Redrawing the progress line would erase a part's last line.
    if (stdout.isTTY) this.#showsProgress = false;
    for await (const part of parts) {
      await this.#send(stdout, stdout.isTTY ? escapeJsonForTerminal(new TextDecoder().decode(part)) : part);
      if (this.#failure) return;
    }
  }

  /** Waits until all is written. A reader that has gone away, such as `head`, is no failure. */
  async flush(): Promise<void> {
    this.#clearProgress();
    await Promise.all(this.#written);
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure && failure.code !== 'EPIPE') throw new Error(`Cannot write the output: ${failure.message}`);
  }

  #print(lines: string[]): void {
    this.#clearProgress();
    if (lines.length > 0) this.#send(process.stdout, `${lines.join('\n')}\n`);
  }

  #clearProgress(): void {
    if (this.#progressDrawnAt !== undefined) this.#send(process.stderr, CLEAR_LINE);
    this.#progressDrawnAt = undefined;
  }

  #send(stream: NodeJS.WriteStream, data: string | Uint8Array): Promise<void> {
    const isResult = stream === process.stdout;
    const written = new Promise<void>((resolve, reject) => {
      stream.write(data, (error) => (error ? reject(error) : resolve()));
    }).catch((error) => {
      if (isResult) this.#failure ??= error;
    });
    // A stream finishes its writes in order, so only the last of each is kept.
    this.#written[Number(isResult)] = written;
    return written;
  }
}
