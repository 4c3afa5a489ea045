import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mask } from '../../../lib/tracker/findings/printing/mask.ts';
import { readReport } from '../../../lib/tracker/imports/read/formats.ts';
import { sharedData } from '../../support/public-data.ts';

const reports = Object.keys(JSON.parse(readFileSync(sharedData('scanners', 'expected.json'), 'utf8'))).filter(
  (name) => /^(nuclei|nessus|burp|zap|openvas)\//.test(name),
);

const IN_BURP =
  /(?<=(?:acopendivids|acgroupswithpersist|JSESSIONID|PHPSESSID|b_id|password|anticsrf)=)[^;&'\s]+|(?<=name="anticsrf" value=")[^"]+/g;
/** Every secret in the samples. The others have none. */
const SECRETS = {
  'burp/seven-types.xml': IN_BURP,
  'burp/blank-response.xml': IN_BURP,
  'zap/webgoat.json': /(?<=password_reg=)\w+/g,
  'zap/xml-plus.xml': /(?<=JSESSIONID=)\w+/g,
  'openvas/many.xml':
    /(?<=with password ["'])\w+|(?<=the password:\s+)\w+|(?<=^ *(?:msfadmin|postgres|service|user|anonymous|ftp):)[\w@.]+(?= *$)/gm,
};

test.each(reports)('%s loses its secrets, and nothing else', async (name) => {
  const { report } = await readReport(readFileSync(sharedData('scanners', name)), undefined);
  const evidence = report.findings.flatMap((finding) => finding.evidence ?? []);
  const expected = evidence.map((text) => text.replace(SECRETS[name] ?? /(?!)/, '••••••••'));
  expect(evidence.map((text) => mask(text).text)).toEqual(expected);
  expect(String(expected).includes('••••')).toBe(name in SECRETS);
});
