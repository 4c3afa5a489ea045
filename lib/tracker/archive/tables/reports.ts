import { z } from 'zod';
import { line } from '../../../formats/input/fields.ts';
import { issuedReportSchema } from '../../reports/issuing/schemas.ts';
import { issuedFormats, reportCheckKinds } from '../../vocabularies.ts';
import { file, id, instant, label, sha256, size, table } from './definition.ts';

// A waiver of `other_engagement` is about another client, whom its reason may name, so it stays behind.

/** Checks that are waived together share a reason, which is then withheld from all of them. */
function exportedReason(reason: string): string {
  return `case when ${reason} in (
      select w.reason from tracker_report_waivers w
      where w.pentest_id = $1 and w.kind = 'other_engagement'
      union select w ->> 'reason' from tracker_reports r, jsonb_array_elements(r.waivers) w
      where r.pentest_id = $1 and w ->> 'kind' = 'other_engagement')
    then 'The reason was left out of the export' else ${reason} end`;
}

export const report_waivers = table({
  row: z.strictObject({
    id,
    digest: label,
    kind: z.enum(reportCheckKinds),
    reason: label,
    waived_by: label,
    waived_at: instant,
  }),
  only: `kind <> 'other_engagement'`,
  computed: { reason: exportedReason('t.reason') },
});

export const reports = table({
  row: z.strictObject({
    id,
    version: line(64),
    issued_by: label,
    issued_at: instant,
    waivers: z.array(issuedReportSchema.shape.waivers.element.extend({ waived_at: instant })),
  }),
  computed: {
    waivers: `(
      select coalesce(jsonb_agg(
        waiver || jsonb_build_object('reason', ${exportedReason("waiver ->> 'reason'")}) order by place), '[]')
      from jsonb_array_elements(t.waivers) with ordinality as issued (waiver, place)
      where waiver ->> 'kind' <> 'other_engagement')`,
  },
});

export const report_files = table({
  row: z.strictObject({
    report_id: id,
    format: z.enum(issuedFormats),
    name: label,
    content_type: label,
    size,
    sha256,
    file,
  }),
  order: 'report_id, format',
  file: `array['reports', (select id || '-' || version from tracker_reports where id = t.report_id), name]`,
  links: { report_id: 'reports' },
});
