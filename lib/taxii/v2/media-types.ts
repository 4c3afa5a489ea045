import { quote, Refusal } from '../../core/refusal.ts';

export const TAXII_MEDIA_TYPE = 'application/taxii+json;version=2.1';
const STIX_TYPE = 'application/stix+json';

export function stixMediaType(specVersion: string): string {
  return `${STIX_TYPE};version=${specVersion}`;
}

interface MediaRange {
  type: string;
  parameters: Map<string, string>;
}

function parseRange(text: string): MediaRange {
  const [type = '', ...parameters] = text.toLowerCase().replace(/[\s"]/g, '').split(';');
  return { type, parameters: new Map(parameters.map((pair) => pair.split('=') as [string, string])) };
}

function isTaxii({ type, parameters }: MediaRange): boolean {
  return type === 'application/taxii+json' && (parameters.get('version') ?? '2.1') === '2.1';
}

function admitsTaxii(range: MediaRange): boolean {
  const matches = isTaxii(range) || range.type === '*/*' || range.type === 'application/*';
  return matches && Number(range.parameters.get('q') ?? 1) !== 0;
}

export function requireTaxiiAccepted(accept: string | undefined): void {
  if (!accept || accept === TAXII_MEDIA_TYPE || accept.split(',').map(parseRange).some(admitsTaxii)) return;
  throw new Refusal('not_acceptable', `Accept must allow ${TAXII_MEDIA_TYPE}, but it is ${quote(accept)}`);
}

/** STIX's own type is taken too, since OpenCTI posts its bundles under it. */
export function requireTaxiiContent(contentType = ''): void {
  const range = parseRange(contentType);
  if (isTaxii(range) || range.type === STIX_TYPE) return;
  throw new Refusal(
    'unsupported_media_type',
    `Content-Type must be ${TAXII_MEDIA_TYPE} or ${STIX_TYPE}, not ${quote(contentType)}`,
  );
}
