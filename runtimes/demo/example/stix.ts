import { daysFromNow } from './dates.ts';

interface StixObject {
  id: string;
  [property: string]: unknown;
}

const created = daysFromNow(-12).toISOString();

function observable(type: string, properties: object): StixObject {
  return { type, spec_version: '2.1', id: `${type}--${crypto.randomUUID()}`, ...properties };
}

function dated(type: string, properties: object): StixObject {
  return observable(type, { created, modified: created, ...properties });
}

const author = dated('identity', { name: 'Example CERT', identity_class: 'organization' });

function authored(type: string, properties: object): StixObject {
  return dated(type, { created_by_ref: author.id, ...properties });
}

function relate(source: StixObject, relationship_type: string, target: StixObject): StixObject {
  return authored('relationship', { relationship_type, source_ref: source.id, target_ref: target.id });
}

const sector = authored('identity', {
  name: 'Freight carriers',
  identity_class: 'class',
  sectors: ['transportation'],
});
const campaign = authored('campaign', {
  name: 'False Waybill',
  description: 'A fictional campaign that steals the portal accounts of freight customers.',
});
const malware = authored('malware', {
  name: 'Stowaway',
  description: 'A fictional web shell.',
  is_family: true,
  malware_types: ['webshell'],
});

const sightings = [
  ['Server that hosted Stowaway', 'ipv4-addr', '192.0.2.50'],
  ['Stowaway control server', 'ipv4-addr', '203.0.113.200'],
  ['Name seen in Stowaway traffic', 'domain-name', 'legacy.example.com'],
  ['Page targeted by Stowaway', 'url', 'https://portal.example.com/app/login'],
];

export const stixObjects: StixObject[] = [
  author,
  sector,
  campaign,
  malware,
  relate(campaign, 'uses', malware),
  relate(campaign, 'targets', sector),
  relate(malware, 'targets', sector),
  observable('ipv6-addr', { value: '2001:db8:ffff::66' }),
  ...sightings.flatMap(([name, type = '', value]) => {
    const indicator = authored('indicator', {
      name,
      indicator_types: ['malicious-activity'],
      pattern: `[${type}:value = '${value}']`,
      pattern_type: 'stix',
      valid_from: created,
    });
    return [indicator, relate(indicator, 'indicates', malware), observable(type, { value })];
  }),
];
