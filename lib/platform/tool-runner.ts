/** The input files that hold subfinder's provider keys, and its options. */
export const SUBFINDER_FILES = { providers: 'providers.yaml', options: 'options.yaml' };

export interface ToolRun {
  /** A name to find on PATH, or a path. It is started without a shell. */
  program: string;
  args: string[];
  /** Written into the tool's private working folder, by relative path. */
  inputFiles?: Record<string, string>;
  /** Asks for the operator's provider keys and proxy, in place of the empty `SUBFINDER_FILES`. */
  credentials?: 'subfinder';
  maxOutputBytes: number;
  /** Interrupts the tool's whole process group, and kills it after `graceMs`. */
  signal?: AbortSignal;
  graceMs: number;
  /** Called with the tool's output as it is printed. */
  onText?(text: string, stream: 'stdout' | 'stderr'): void;
}

export interface ToolResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  output: Uint8Array<ArrayBuffer>;
  /** The tool was stopped for writing more than `maxOutputBytes`. */
  overflowed: boolean;
  /** The end of its standard error. */
  errors: string;
}

/** Runs scan tools on the server's machine. No tool outlives the server. */
export interface ToolRunner {
  /** Resolves once no process of the tool is left, or with undefined if it is not installed. */
  run(run: ToolRun): Promise<ToolResult | undefined>;
  /** The addresses of a host name; none if it has none. */
  resolve(name: string): Promise<string[]>;
}
