import type { ToolRunner } from '../../platform/tool-runner.ts';
import type { TrackerHost } from '../operations/host.ts';
import type { ScanTool } from './schemas.ts';
import { type ToolId, toolIds, tools } from './tools/index.ts';

const PROBE_TIMEOUT_MS = 10_000;
const MAX_PROBE_BYTES = 64 * 1024;

type ToolHost = Pick<TrackerHost, 'settings' | 'tools'>;
type Availability = Pick<ScanTool, 'version' | 'error'>;

/** The latest probe of each tool. Kept by runner, which the router and the worker share. */
const probes = new WeakMap<ToolRunner, Partial<Record<ToolId, Promise<Availability>>>>();

export function notInstalled(id: ToolId): string {
  return `${id} is not installed`;
}

/** The exit code is ignored, because masscan exits with 1 after printing its version. */
async function askVersion(runner: ToolRunner, id: ToolId, program: string): Promise<Availability> {
  try {
    const result = await runner.run({
      program,
      args: [...tools[id].versionArgs],
      maxOutputBytes: MAX_PROBE_BYTES,
      signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      graceMs: 0,
    });
    if (!result) return { version: null, error: notInstalled(id) };
    const printed = `${new TextDecoder().decode(result.output)}\n${result.errors}`;
    return { version: tools[id].readVersion(printed) ?? null, error: null };
  } catch (error) {
    return { version: null, error: `${id} could not be started: ${String(error)}` };
  }
}

/** Looks for the tool now, and remembers the answer. */
export async function probeTool({ settings, tools: runner }: ToolHost, id: ToolId): Promise<Availability> {
  if (!settings.scan.enabled) return { version: null, error: 'Scans are turned off by scan.enabled' };
  if (!runner) return { version: null, error: `${notInstalled(id)}: this host cannot run scan tools` };
  const probe = askVersion(runner, id, settings.scan[id]);
  probes.set(runner, { ...probes.get(runner), [id]: probe });
  return probe;
}

/** Probes only the tools that have not been probed yet. */
export function listTools(host: ToolHost): Promise<ScanTool[]> {
  return Promise.all(
    toolIds.map(async (id) => {
      const { version, error } = await ((host.tools && probes.get(host.tools)?.[id]) ?? probeTool(host, id));
      const { profiles, defaultProfile, options } = tools[id];
      return {
        id,
        available: error === null,
        version,
        error,
        profiles: Object.keys(profiles),
        default_profile: defaultProfile,
        profile_descriptions: Object.fromEntries(
          Object.entries(profiles).map(([name, { description }]) => [name, description]),
        ),
        options: [...options],
      };
    }),
  );
}
