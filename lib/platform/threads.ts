/** A computation that may take seconds. It is plain data, which `structuredClone` can copy. */
export interface Task {
  name: string;
  input: unknown;
}

/** Keeps long computations off the thread that serves requests. */
export interface Threads {
  /** Gives what `runTask(task)` gives on another thread. An abort ends the task, and it then rejects. */
  run(task: Task, signal: AbortSignal): Promise<unknown>;
}
