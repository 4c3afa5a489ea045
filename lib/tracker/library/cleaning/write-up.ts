import type { Sql } from '../../../platform/db.ts';
import { orgOf, readFields } from '../../fields/definitions.ts';
import { withTexts } from '../../fields/values.ts';
import { scoreVector } from '../../findings/cvss/score.ts';
import { withoutEnvironment } from '../../findings/cvss/vector.ts';
import { hasMetrics } from '../../findings/cvss/versions.ts';
import { nextRating, UNRATED } from '../../findings/rating.ts';
import type { Finding } from '../../findings/schemas.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { WriteUp } from '../schemas.ts';
import { ASSET_TAG } from '../service.ts';
import { loadClientDetails } from './details.ts';
import { cleanText } from './text.ts';

/** What the library may keep of a finding. */
export async function cleanWriteUp(sql: Sql, pentest: Pentest, finding: Finding): Promise<WriteUp> {
  const details = await loadClientDetails(sql, pentest, finding);
  const clean = (text: string | null): string | null => text && (cleanText(text, details) || null);
  const tags = finding.tags.split(',').filter((tag) => !ASSET_TAG.test(tag));
  // A choice or a date would no longer be one with a placeholder in it.
  const free = (await readFields(sql, orgOf(sql, pentest.id), 'finding'))
    .filter(({ type }) => type === 'text' || type === 'markdown')
    .map(({ name }) => name);
  const { cvss_vector: vector } = finding;
  return {
    title: clean(finding.title) ?? 'Untitled',
    // A scanner's score without metrics could not be given to a new finding.
    ...(hasMetrics(vector)
      ? nextRating(finding, { cvss_vector: scoreVector(withoutEnvironment(vector)) })
      : { ...UNRATED, severity: finding.severity }),
    cwe: clean(finding.cwe),
    description: clean(finding.description),
    impact: clean(finding.impact),
    reproduction: clean(finding.reproduction),
    remediation: clean(finding.remediation),
    references: clean(finding.references),
    fields: withTexts(finding.fields, (text, name) => (free.includes(name) ? clean(text) : text)),
    tags: [...new Set(tags.map(clean).filter(Boolean))].join(','),
  };
}
