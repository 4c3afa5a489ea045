import type { Environment } from './environment.ts';
import type { Assignment } from './layers.ts';
import type { Settings } from './settings.ts';

const CREDENTIALS = ['access_key_id', 'secret_access_key', 'session_token', 'credentials_file'] as const;
const AWS_KEYS = {
  AWS_ACCESS_KEY_ID: 's3.access_key_id',
  AWS_SECRET_ACCESS_KEY: 's3.secret_access_key',
  AWS_SESSION_TOKEN: 's3.session_token',
};
const AWS_FILE = { AWS_SHARED_CREDENTIALS_FILE: 's3.credentials_file', AWS_PROFILE: 's3.profile' };
const AWS_REGION = { AWS_DEFAULT_REGION: 's3.region', AWS_REGION: 's3.region' };

/** Any one of these counts, so that a forgotten setting is an error and files never go to disk unasked. */
export function usesS3({ s3 }: Settings): boolean {
  return Boolean(s3.endpoint ?? s3.bucket ?? s3.prefix) || CREDENTIALS.some((name) => s3[name]);
}

/**
 * What AWS's usual variables set. They are often there for other programs, so they never turn S3 on, and
 * are never mixed with credentials from the settings.
 */
export function awsAssignments(settings: Settings, environment: Environment): Assignment[] {
  if (!usesS3(settings) || CREDENTIALS.some((name) => settings.s3[name])) return [];
  const variables = { ...AWS_REGION, ...(environment.AWS_ACCESS_KEY_ID ? AWS_KEYS : AWS_FILE) };
  return Object.entries(variables).flatMap(([source, key]) => {
    const value = environment[source];
    return value ? [{ key, value, source }] : [];
  });
}
