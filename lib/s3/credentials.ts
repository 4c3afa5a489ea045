import { z } from 'zod';
import { type Settings, settingsSchema } from '../config/settings.ts';
import { parseInput } from '../formats/input/parse.ts';

export interface S3Credentials {
  access_key_id: string;
  secret_access_key: string;
  session_token?: string | undefined;
}

/** Called before each request, so that it can give renewed credentials. */
export type S3CredentialSource = () => S3Credentials | Promise<S3Credentials>;

const { access_key_id, secret_access_key, session_token } = settingsSchema.shape.s3.unwrap().shape;
const credentialsSchema = z.object({
  access_key_id: access_key_id.unwrap(),
  secret_access_key: secret_access_key.unwrap(),
  session_token,
});

/** Checked as the settings are, because `fetch` would repeat a bad header's value in its error. */
export function checkCredentials(given: Partial<Pick<Settings['s3'], keyof S3Credentials>>): S3Credentials {
  return parseInput(credentialsSchema, given, 'credential');
}
