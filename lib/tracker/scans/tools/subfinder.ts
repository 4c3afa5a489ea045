import { SUBFINDER_FILES, type ToolResult } from '../../../platform/tool-runner.ts';
import { readLoggedVersion, type ScanTool } from './tool.ts';

const TIMEOUT_SECONDS = 15 * 60;

/** A row of the table that `-stats` prints: source, duration, results and errors. */
const SOURCE_ROW = /^ ?([a-z]\w*) +(\d\S*) +(-?\d+) +(\d+) *\r?$/gm;

/** It exits with 0 although no source could be reached. */
function hiddenFailure({ output, errors }: ToolResult): string | undefined {
  // A file that has only comments gives EOF.
  if (/Could not read providers(?!.*: EOF\s*$)/m.test(errors))
    return "subfinder could not read the operator's provider-config.yaml, so it had none of the keys";
  if (output.some((byte) => byte > 0x20)) return undefined;
  const rows = [...errors.matchAll(SOURCE_ROW)];
  if (rows.some(([, , duration, , failures]) => failures === '0' && duration !== '0s')) return undefined;
  return "None of subfinder's sources answered. Check the server's internet access and its proxy";
}

export const subfinder: ScanTool = {
  takes: 'domain',
  profiles: { passive: { description: 'Finds subdomains by sending the domain to third-party services' } },
  defaultProfile: 'passive',
  options: ['timeout'],
  format: 'subfinder',
  versionArgs: ['-version'],
  readVersion: readLoggedVersion,
  hiddenFailure,
  // Its other lines can quote a provider's key, or the proxy's password.
  shownErrors: (errors) => errors.match(/^(\[FTL\]|flag provided but not defined).*/gm)?.join('\n') ?? '',
  defaultTimeoutSeconds: TIMEOUT_SECONDS,
  graceMs: 2000,
  command({ options: { timeout = TIMEOUT_SECONDS }, targets }) {
    // It prints nothing until it ends, so it must end by itself before the task's deadline.
    const minutes = Math.max(1, Math.floor(timeout / 60) - 1);
    const { providers, options } = SUBFINDER_FILES;
    return {
      args: [
        ...['-oJ', '-stats', '-nc', '-duc', '-pc', providers, '-config', options],
        ...['-max-time', `${minutes}`, '-d', ...targets],
      ],
      inputFiles: { [providers]: '{}\n', [options]: '{}\n' },
      credentials: 'subfinder',
    };
  },
};
