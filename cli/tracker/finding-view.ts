import { describeCvss } from '../../lib/tracker/findings/cvss/versions.ts';
import type { Finding } from '../../lib/tracker/findings/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';
import { describeComment } from './comments.ts';
import { withEtag } from './etag.ts';
import { describeValues } from './field-values.ts';
import { TEXT_FIELDS } from './finding-input.ts';
import { findFinding } from './finding-lookup.ts';
import { authorOf, collect, labelled, linesOf, section, tally } from './listing.ts';
import { describePlace } from './occurrence-text.ts';
import type { Workspace } from './workspace.ts';

function describe(finding: Finding & { etag: string | null }): string[] {
  const { review, approved_by } = finding;
  const facts = labelled({
    ID: finding.id,
    Severity: finding.severity,
    Status: finding.status,
    Review: approved_by ? `${review} by ${approved_by}` : review,
    Retest: finding.retest_result,
    Waiting: tally({ place: finding.waiting, proposal: finding.proposals }),
    Asset: finding.affected_asset,
    CVSS: describeCvss(finding),
    CWE: finding.cwe,
    Tags: finding.tags,
    Source: finding.source,
    Assignee: finding.assignee,
    Created: `${finding.created_at} by ${authorOf(finding.created_by, finding.created_by_key)}`,
    Updated: `${finding.updated_at} by ${authorOf(finding.updated_by, finding.updated_by_key)}`,
    ETag: finding.etag,
  });
  return [
    `${finding.ref} ${finding.title}`,
    ...facts,
    ...TEXT_FIELDS.flatMap((name) => section(name, linesOf(finding[name]))),
    ...describeValues(finding.fields),
  ];
}

export const findingViewCommand: Command<Workspace> = {
  name: 'finding view',
  operands: '<finding>',
  summary: 'Show a finding, by id or ref, with its places and their evidence',
  examples: ['ACME-007', '42 --json'],
  async run(input, output, connect) {
    const workspace = await connect();
    const { tracker } = workspace;
    const ids = { finding_id: (await findFinding(workspace, input.operands[0])).id };
    const finding = await withEtag<Finding>(tracker.send('GET /findings/{finding_id}', ids));
    const occurrences = await collect(tracker.items('GET /findings/{finding_id}/occurrences', ids));
    const attachments = await collect(tracker.items('GET /findings/{finding_id}/attachments', ids));
    const comments = await collect(tracker.items('GET /findings/{finding_id}/comments', ids));
    if (output.json) return output.result({ ...finding, occurrences, attachments, comments });
    const files = attachments.map(({ id, name, size, caption, unmasked }) => [
      String(id),
      unmasked ? `${name} (unmasked)` : name,
      counted(size, 'byte'),
      caption ?? '',
    ]);
    output.lines([
      ...describe(finding),
      ...section('Places', occurrences.flatMap(describePlace)),
      ...section('Attachments', align(files)),
      ...section('Comments', comments.flatMap(describeComment)),
    ]);
  },
};
