import type { z } from 'zod';
import type { TrackerRoute } from '../lib/client/tracker.ts';
import type { Gateway } from './gateway.ts';
import type { Refs } from './refs.ts';

export interface Tool<
  Route extends TrackerRoute = TrackerRoute,
  Input extends z.ZodRawShape = z.ZodRawShape,
  Output extends z.ZodRawShape = z.ZodRawShape,
> {
  name: string;
  description: string;
  /** The only routes that `run` can call. */
  routes: Route[];
  /** Absent on a tool that only reads. Destructive means that it can overwrite or end something. */
  writes?: { destructive: boolean; idempotent: boolean; openWorld?: true; unlessReadOnly?: true };
  /** Without a pin, a tool needs `pentest_id` unless this says otherwise. A tool with `none` is not offered with a pin. */
  engagement?: 'optional' | 'none';
  /** The argument that holds an untrusted document, which the server may quote in an error. */
  documentField?: string;
  input: Input;
  /** Every result is checked against this, though the tool list does not show it. */
  output: Output;
  run(
    input: z.output<z.ZodObject<Input>>,
    api: Gateway<NoInfer<Route>>,
    refs: Refs,
  ): Promise<z.input<z.ZodObject<Output>>>;
}

export function tool<Route extends TrackerRoute, Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  definition: Tool<Route, Input, Output>,
): Tool {
  return definition as unknown as Tool;
}

/** A mistake in a call that the proxy notices itself. */
export class CallError extends Error {}

/** One of several writes failed. The message says how far the call got, and the cause why it stopped. */
export class PartlyDone extends Error {}
