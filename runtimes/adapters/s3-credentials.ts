import { readFile } from 'node:fs/promises';
import { messageOf } from '../../lib/core/errors.ts';
import { quote } from '../../lib/core/refusal.ts';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import { checkCredentials, type S3Credentials } from '../../lib/s3/credentials.ts';

/** What `credential_process` prints, or what STS answers. */
function fromJson(text: string): S3Credentials {
  let parsed: Record<string, string> & { Credentials?: Record<string, string> };
  try {
    parsed = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text.
    throw new Error('it is not valid JSON');
  }
  const { AccessKeyId, SecretAccessKey, SessionToken, Token } = parsed.Credentials ?? parsed;
  return checkCredentials({
    access_key_id: AccessKeyId,
    secret_access_key: SecretAccessKey,
    session_token: SessionToken || Token || undefined,
  });
}

/** AWS's shared credentials file. */
function fromProfile(text: string, profile: string): S3Credentials {
  const values = new Map<string, string>();
  let section: string | undefined;
  for (const line of text.split('\n').map((each) => each.replace(/(^|\s)[#;].*/s, '').trim())) {
    if (line.startsWith('[')) section = line.slice(1, -1).trim();
    const at = line.indexOf('=');
    if (section === profile && at > 0)
      values.set(line.slice(0, at).trim().toLowerCase(), line.slice(at + 1).trim());
  }
  if (values.size === 0) throw new Error(`it has no profile ${quote(profile)}; check s3.profile`);
  return checkCredentials({
    access_key_id: values.get('aws_access_key_id'),
    secret_access_key: values.get('aws_secret_access_key'),
    session_token: values.get('aws_session_token') || undefined,
  });
}

export async function readCredentials(path: string, profile: string): Promise<S3Credentials> {
  try {
    const text = decodeText(await readFile(path), 'it').trim();
    return text.startsWith('{') ? fromJson(text) : fromProfile(text, profile);
  } catch (error) {
    // Without a `cause`, which the store would report in its place.
    throw new Error(`cannot use the credentials file ${path}: ${messageOf(error)}`);
  }
}
