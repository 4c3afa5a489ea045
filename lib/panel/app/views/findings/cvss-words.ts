import type { CvssVersion } from '../../../../tracker/findings/cvss/versions.ts';

/** Each metric's name, and the words for its values that are not plain levels. */
type MetricWords = Record<string, [string, Record<string, string>?]>;

const LEVELS = { N: 'None', L: 'Low', M: 'Medium', H: 'High', X: 'Not defined', ND: 'Not defined' };

const VERSION_3: MetricWords = {
  AV: ['Attack vector', { N: 'Network', A: 'Adjacent', L: 'Local', P: 'Physical' }],
  AC: ['Attack complexity'],
  PR: ['Privileges required'],
  UI: ['User interaction', { R: 'Required' }],
  S: ['Scope', { U: 'Unchanged', C: 'Changed' }],
  C: ['Confidentiality'],
  I: ['Integrity'],
  A: ['Availability'],
  E: ['Exploit code maturity', { F: 'Functional', P: 'Proof of concept', U: 'Unproven' }],
  RL: ['Remediation level', { U: 'Unavailable', W: 'Workaround', T: 'Temporary fix', O: 'Official fix' }],
  RC: ['Report confidence', { C: 'Confirmed', R: 'Reasonable', U: 'Unknown' }],
  CR: ['Confidentiality requirement'],
  IR: ['Integrity requirement'],
  AR: ['Availability requirement'],
};

const VERSION_4: MetricWords = {
  ...VERSION_3,
  AT: ['Attack requirements', { P: 'Present' }],
  UI: ['User interaction', { P: 'Passive', A: 'Active' }],
  VC: ['Confidentiality of the vulnerable system'],
  VI: ['Integrity of the vulnerable system'],
  VA: ['Availability of the vulnerable system'],
  SC: ['Confidentiality of subsequent systems'],
  SI: ['Integrity of subsequent systems', { S: 'Safety of people' }],
  SA: ['Availability of subsequent systems', { S: 'Safety of people' }],
  E: ['Exploit maturity', { A: 'Attacked', P: 'Proof of concept', U: 'Unreported' }],
  S: ['Safety', { N: 'Negligible', P: 'Present' }],
  AU: ['Automatable', { N: 'No', Y: 'Yes' }],
  R: ['Recovery', { A: 'Automatic', U: 'By a user', I: 'Irrecoverable' }],
  V: ['Value density', { D: 'Diffuse', C: 'Concentrated' }],
  RE: ['Response effort', { M: 'Moderate' }],
  U: ['Provider urgency'],
};

const LOSS = { P: 'Partial', C: 'Complete' };

const VERSION_2: MetricWords = {
  ...VERSION_3,
  AV: ['Access vector', { N: 'Network', A: 'Adjacent', L: 'Local' }],
  AC: ['Access complexity'],
  Au: ['Authentication', { S: 'Single', M: 'Multiple' }],
  C: ['Confidentiality', LOSS],
  I: ['Integrity', LOSS],
  A: ['Availability', LOSS],
  E: ['Exploitability', { F: 'Functional', POC: 'Proof of concept', U: 'Unproven' }],
  RL: ['Remediation level', { U: 'Unavailable', W: 'Workaround', TF: 'Temporary fix', OF: 'Official fix' }],
  RC: ['Report confidence', { C: 'Confirmed', UR: 'Uncorroborated', UC: 'Unconfirmed' }],
};

const WORDS = { '4.0': VERSION_4, '3.1': VERSION_3, '3.0': VERSION_3, '2.0': VERSION_2 };

export function describeMetric(
  version: CvssVersion,
  metric: string,
  values: string,
): { label: string; choices: [string, string][] } {
  const [name = '', own] = WORDS[version][metric.replace(/^M/, '')] ?? [];
  const words: Record<string, string> = { ...LEVELS, ...own };
  return {
    label: metric.startsWith('M') ? `Modified ${name.toLowerCase()}` : name,
    choices: values.split(' ').map((value) => [value, words[value] ?? value]),
  };
}
