import type { BodyOf } from '../../../lib/client/tracker.ts';

export const library: BodyOf<'POST /library'>[] = [
  {
    title: 'Session cookie without the Secure attribute',
    cvss_vector: 'CVSS:3.1/AV:N/AC:H/PR:N/UI:R/S:U/C:L/I:L/A:N',
    cwe: 'CWE-614',
    description:
      '[host] sets its session cookie without `Secure`, so a browser also sends it over plain HTTP.',
    impact: "Someone on the user's network can read the cookie and take over the session.",
    remediation: 'Set `Secure` on every cookie, and send `Strict-Transport-Security`.',
    references: 'https://cwe.mitre.org/data/definitions/614.html',
    tags: 'web,session',
  },
  {
    title: 'SMB signing is not required',
    cvss_vector: 'CVSS:3.1/AV:A/AC:H/PR:N/UI:N/S:U/C:H/I:H/A:N',
    cwe: 'CWE-294',
    description: 'The SMB service on [host] accepts sessions whose messages are not signed.',
    impact: "An attacker on the internal network can relay a user's sign-in and act with that user's rights.",
    remediation: 'Require SMB signing on servers and clients through Group Policy.',
    references: 'https://attack.mitre.org/techniques/T1557/001/',
    tags: 'network,windows',
  },
];
