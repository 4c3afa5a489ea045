import fc from 'fast-check';

/** A small world in which markings often meet, and a plain reading of the scope rules over it. */
export const addresses = [
  '10.0.0.0',
  '10.0.0.3',
  '10.0.0.4',
  '10.0.1.9',
  '2001:db8::1',
  '2001:db8::9',
  '::a00:3',
];
const names = [
  'example.com',
  'a.example.com',
  'b.a.example.com',
  'notexample.com',
  'a_b.example.com',
  'x.a-b.example.com',
];
const wildcards = ['*.example.com', '*.a.example.com', '*.a_b.example.com', '*.com'];
const urlHosts = {
  'https://example.com/': 'example.com',
  'https://b.a.example.com:8443/x': 'b.a.example.com',
  'http://10.0.0.3/': '10.0.0.3',
  'http://[2001:db8::9]/': '2001:db8::9',
};
export const values = [...addresses, ...names, ...wildcards, ...Object.keys(urlHosts)];

const membersOfRange = {
  '10.0.0.0/8': addresses.slice(0, 4),
  '10.0.0.0/30': ['10.0.0.0', '10.0.0.3'],
  '10.0.0.3-10.0.0.4': ['10.0.0.3', '10.0.0.4'],
  '10.0.0.4-10.0.1.8': ['10.0.0.4'],
  '2001:db8::/125': ['2001:db8::1'],
  '2001:db8::/32': ['2001:db8::1', '2001:db8::9'],
  '::/0': addresses.slice(4),
};

export const anyValue = fc.constantFrom(...values);
export const anyRange = fc.constantFrom(...Object.keys(membersOfRange));
export const anyScope = fc.constantFrom('in_scope', 'out_of_scope', 'undecided');

export function expectedScope(value, assets, ranges) {
  const host = urlHosts[value] ?? value;
  const speaks = (marked) =>
    marked === value || marked === host || (marked.startsWith('*.') && host.endsWith(marked.slice(1)));
  const said = [
    ...assets.filter((asset) => speaks(asset.value)),
    ...ranges.filter((range) => membersOfRange[range.cidr].includes(host)),
  ].map(({ scope }) => scope);
  return ['out_of_scope', 'in_scope'].find((scope) => said.includes(scope)) ?? 'undecided';
}
