import { readLoggedVersion, type Tool } from './tool.ts';

const TIMEOUT_SECONDS = 15 * 60;

export const subfinder: Tool = {
  takes: 'domain',
  profiles: { passive: { description: 'Finds subdomains by sending the domain to third-party services' } },
  defaultProfile: 'passive',
  options: ['timeout'],
  format: 'subfinder',
  versionArgs: ['-version'],
  readVersion: readLoggedVersion,
  defaultTimeoutSeconds: TIMEOUT_SECONDS,
  graceMs: 2000,
  command({ options: { timeout = TIMEOUT_SECONDS }, targets }) {
    // It prints nothing until it ends, so it must end by itself before the task's deadline.
    const minutes = Math.max(1, Math.floor(timeout / 60) - 1);
    return { args: ['-oJ', '-silent', '-nc', '-duc', '-max-time', `${minutes}`, '-d', ...targets] };
  },
};
