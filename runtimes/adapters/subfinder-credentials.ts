import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import type { Environment } from '../../lib/config/environment.ts';
import { explain, unlessMissing } from '../../lib/core/errors.ts';
import { SUBFINDER_FILES } from '../../lib/platform/tool-runner.ts';

const PASSED_VARIABLE = /_API_KEY$|^(https?|no)_proxy$|^SSL_CERT_(FILE|DIR)$/i;

export interface SubfinderCredentials {
  files: Record<string, string>;
  variables: Environment;
}

/** Where subfinder looks when the server's user runs it. */
function usualFolder(environment: Environment): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/subfinder');
  return join(environment.APPDATA || environment.XDG_CONFIG_HOME || join(homedir(), '.config'), 'subfinder');
}

/** A file that the operator named must be there. */
function readConfig(named: string | undefined, usual: string): Promise<string | undefined> {
  const reading = named ? readFile(named, 'utf8') : readFile(usual, 'utf8').catch(unlessMissing);
  return reading.catch(explain(`cannot read subfinder's ${named || usual}`));
}

/**
 * The operator's provider keys and proxy, for a subfinder that runs in a private home folder. Of its
 * `config.yaml` only the proxy is taken, since other options add domains or contact the names found.
 */
export async function subfinderCredentials(environment: Environment): Promise<SubfinderCredentials> {
  const folder = usualFolder(environment);
  const providers = await readConfig(
    environment.SUBFINDER_PROVIDER_CONFIG,
    join(folder, 'provider-config.yaml'),
  );
  const options = await readConfig(environment.SUBFINDER_CONFIG, join(folder, 'config.yaml'));
  // subfinder itself ignores the proxy variables.
  const proxy =
    /^proxy:[ \t]*["']?([^\s"'#][^\s"']*)/m.exec(options ?? '')?.[1] ??
    (environment.HTTPS_PROXY || environment.https_proxy || environment.HTTP_PROXY || environment.http_proxy);
  // A key in the file may be written as `$NAME`.
  const named = new Set(providers?.match(/(?<=\$)\w+/g));
  return {
    files: {
      ...(providers && { [SUBFINDER_FILES.providers]: providers }),
      ...(proxy && {
        [SUBFINDER_FILES.options]: `proxy: ${JSON.stringify(proxy.includes('://') ? proxy : `http://${proxy}`)}\n`,
      }),
    },
    variables: Object.fromEntries(
      Object.entries(environment).filter(([name]) => PASSED_VARIABLE.test(name) || named.has(name)),
    ),
  };
}
