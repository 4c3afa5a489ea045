import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { usesS3 } from '../../lib/config/s3.ts';
import { openFileStore } from '../../runtimes/adapters/file-store.ts';
import { createLogger } from '../../runtimes/adapters/logger.ts';
import { loadSettings } from '../../runtimes/commands/settings.ts';
import { startFaultyBucket } from '../support/faulty-bucket.ts';
import { scratchFolder } from '../support/paths.ts';

const bucket = await startFaultyBucket();
afterAll(() => bucket.stop());
const PLACE = { SVC_TAXII_S3_ENDPOINT: bucket.settings.s3.endpoint, SVC_TAXII_S3_BUCKET: 'files' };
const OWN = { SVC_TAXII_S3_ACCESS_KEY_ID: 'own', SVC_TAXII_S3_SECRET_ACCESS_KEY: 'secret' };
const AWS = {
  AWS_ACCESS_KEY_ID: 'aws',
  AWS_SECRET_ACCESS_KEY: 'secret',
  AWS_SESSION_TOKEN: 'aws-token',
  AWS_REGION: 'eu-west-1',
};
const settingsOf = (environment) => loadSettings({}, environment, createLogger({}));
const storeOf = async (environment) => openFileStore(await settingsOf({ ...PLACE, ...environment }));

/** The key, region and signed token of a request. */
async function signedAs(files) {
  let seen: unknown[];
  bucket.intercept(({ headers }) => {
    const [, key, region] = /Credential=(\w+)\/\d+\/([\w-]+)/.exec(headers.authorization);
    const isSigned = headers.authorization.includes('x-amz-security-token');
    seen = [key, region, isSigned && headers['x-amz-security-token']];
  });
  await files.get('key');
  return seen;
}

test.each([
  [{ ...OWN, SVC_TAXII_S3_SESSION_TOKEN: 'own-token' }, ['own', 'us-east-1', 'own-token']],
  [AWS, ['aws', 'eu-west-1', 'aws-token']],
  [{ ...AWS, SVC_TAXII_S3_REGION: 'auto' }, ['aws', 'auto', 'aws-token']],
  [{ ...AWS, ...OWN }, ['own', 'us-east-1', false]],
])('with %j a request is signed as %j', async (environment, expected) => {
  expect(await signedAs(await storeOf(environment))).toEqual(expected);
});

test("AWS's variables alone leave the files on disk", async () => {
  expect(usesS3(await settingsOf(AWS))).toBe(false);
});

test('a credentials file is renewed without a restart, in any of its forms', async () => {
  const path = join(scratchFolder(), 'credentials');
  const files = await storeOf({ AWS_SHARED_CREDENTIALS_FILE: path, AWS_PROFILE: 'parapet' });
  const keys = { AccessKeyId: 'two', SecretAccessKey: 's', SessionToken: 'b==' };
  const profiles = `# Renewed hourly\r\n[parapet]\r\naws_access_key_id = one ; ours\r\naws_secret_access_key=s\r
aws_session_token = a==\r\n[default]\r\naws_access_key_id = other`;
  for (const [text, key, token] of [
    [profiles, 'one', 'a=='],
    [JSON.stringify({ Version: 1, ...keys }), 'two', 'b=='],
    [JSON.stringify({ Credentials: { ...keys, AccessKeyId: 'three' } }), 'three', 'b=='],
  ]) {
    writeFileSync(path, text);
    expect(await signedAs(files)).toEqual([key, 'us-east-1', token]);
  }
});

test.each([
  ['{"SecretAccessKey": hush', 'it is not valid JSON'],
  ['[other]\naws_secret_access_key = hush', 'it has no profile "default"'],
  ['{"AccessKeyId": "a", "SecretAccessKey": "hush\\nhush"}', 'secret_access_key must be ASCII'],
])('the credentials file %j is refused, and not quoted', async (text, cause) => {
  const path = join(scratchFolder(), 'credentials');
  writeFileSync(path, text);
  const files = await storeOf({ SVC_TAXII_S3_CREDENTIALS_FILE: path });
  const { message } = await files.get('key').catch((error) => error);
  expect(message).toContain(`cannot use the credentials file ${path}: ${cause}`);
  expect(message).not.toContain('hush');
});

test('keys beside a credentials file are refused', async () => {
  await expect(storeOf({ ...OWN, SVC_TAXII_S3_CREDENTIALS_FILE: 'x' })).rejects.toThrow('not both');
});
