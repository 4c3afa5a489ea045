import { type CvssVersion, prefixOf } from './versions.ts';

/** FIRST's calculator has the vector after "#", and NVD's in the query, with its version apart. */
function fromLink(link: string): string {
  if (!/^HTTPS?:/.test(link) || !URL.canParse(link)) return link;
  const { hash, searchParams: query } = new URL(link);
  const [vector, version] = [query.get('VECTOR'), query.get('VERSION')];
  if (!vector) return hash.slice(1);
  return version && !vector.startsWith('CVSS') ? `CVSS:${version}/${vector}` : vector;
}

/** Only 4.0 has the metric AT, and only CVSS 2 has Au without PR. */
function versionByMetrics(metrics: string): CvssVersion | undefined {
  if (/\bAT:/.test(metrics)) return '4.0';
  return /\bAU:/.test(metrics) && !/\bPR:/.test(metrics) ? '2.0' : undefined;
}

/**
 * A vector in capitals and with its prefix, from how people paste it and scanners write it.
 * The metrics do not tell 3.0 from 3.1, so those get a prefix only if one is `assumed`.
 */
export function plainVector(pasted: string, assumed?: CvssVersion): string {
  const text = fromLink(pasted.trim().toUpperCase())
    // Reports and the CLI put the score first.
    .replace(/^\d\d?[.,]\d\s/, '')
    .replace(/[\s\p{Cf}()[\]"'`“”‘’]/gu, '')
    .replace(/[.,;]$/, '');
  const [prefix = '', number] = /^CVSS:?V?(\d(?:\.\d)?)[#/:]/.exec(text) ?? [];
  if (!prefix && text.startsWith('CVSS')) return text;
  const metrics = text.slice(prefix.length);
  if (number && number !== '3') return `CVSS:${number.padEnd(3, '.0')}/${metrics}`;
  const version = versionByMetrics(metrics) ?? assumed;
  return version ? `${prefixOf(version)}/${metrics}` : text;
}
