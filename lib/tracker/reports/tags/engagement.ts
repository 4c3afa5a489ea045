import { worstFirst } from '../content/findings.ts';
import type { Listed } from '../content/listed.ts';
import type { ReportContent } from '../content/read.ts';
import { type SectionName, sectionNames } from '../document.ts';
import { fieldFacts, fieldParts, reportedFields } from '../sections/custom-fields.ts';
import { Figures } from '../sections/figures.ts';
import { markdownBlocks } from '../sections/markdown-blocks.ts';
import { customField, factScope } from './custom-fields.ts';
import { count, type Definition, date, listedRows, type Scope } from './definition.ts';
import { findingScope, readWriteUps, severityScope } from './findings.ts';
import { hostScope, portScope, targetScope } from './inventory.ts';

type Names = Record<string, Definition<undefined>>;

const COVER = ['title', 'kind', 'code', 'client', 'organization', 'notice', 'footer'] as const;
const starts = date((_, { content }) => content.pentest.starts_on);
const ends = date((_, { content }) => content.pentest.ends_on);

const memberScope: Scope<string> = {
  prefix: 'member',
  names: { username: { text: (username) => username } },
};

function section(name: SectionName): Definition<undefined> {
  return { isSection: true, blocks: (_, report) => report.section(name).blocks };
}

/** The list and its count. */
function listed(
  name: string,
  scope: Scope,
  read: (content: ReportContent) => Listed<unknown>,
  also?: Definition<undefined>,
): Names {
  return {
    [name]: { ...also, list: { scope, read: (_, { content, words }) => listedRows(read(content), words) } },
    [`${name}_count`]: count((_, { content }) => read(content).total),
  };
}

export const engagementScope: Scope<undefined> = {
  prefix: 'engagement',
  customField,
  names: {
    ...Object.fromEntries(
      COVER.map((name): [string, Definition] => [name, { text: (_, { cover }) => cover[name] }]),
    ),
    version: { text: (_, { content }) => content.version },
    start_date: starts,
    end_date: ends,
    starts_on: starts,
    ends_on: ends,
    report_date: date((_, { content }) => content.date),
    is_retest: { isSet: (_, { content }) => content.pentest.retest_of !== null || content.findings.isRetest },
    ...Object.fromEntries(
      [...worstFirst, 'total' as const].map((name) => [
        `${name}_count`,
        count((_, { content }) => content.findings.counts[name]),
      ]),
    ),
    remaining_count: count((_, { content }) => content.findings.remaining.total),
    fixed_count: count((_, { content: { findings } }) => findings.counts.total - findings.remaining.total),

    // The contents are drawn last, when every heading is known.
    contents: { isSection: true, blocks: () => [], isSet: () => true },
    details: { blocks: (_, { cover }) => [{ type: 'facts', facts: cover.facts }] },
    ...Object.fromEntries(
      sectionNames.flatMap((name) => [name, `${name}_section`].map((key) => [key, section(name)])),
    ),
    executive_summary: { ...section('executive_summary'), isSection: false },
    severity_chart: { ...section('severity_chart'), isSection: false },
    description: {
      isSet: (_, { content }) => Boolean(content.pentest.description?.trim()),
      blocks: (_, { content, words }, level) =>
        markdownBlocks(content.pentest.description, level, new Figures(words)),
    },
    long_fields: {
      blocks: (_, { content, words }, level) =>
        fieldParts(
          reportedFields(content, 'engagement'),
          content.pentest.fields,
          words,
          new Figures(words),
          level,
        ),
    },

    findings: {
      ...section('findings'),
      list: { scope: findingScope, read: (_, report) => readWriteUps(report) },
    },
    severities: { list: { scope: severityScope, read: () => ({ rows: worstFirst }) } },
    ...listed('scope', targetScope, ({ inScope }) => inScope, section('scope')),
    ...listed('out_of_scope', targetScope, ({ outOfScope }) => outOfScope),
    ...listed('hosts', hostScope, ({ hosts }) => hosts),
    ...listed('ports', portScope, ({ ports }) => ports),
    ...listed('team', memberScope, ({ team }) => ({ rows: team, total: team.length }), {
      text: (_, { content, words }) => words.list(content.team),
    }),
    short_fields: {
      list: {
        scope: factScope,
        read: (_, { content, words }) => ({
          rows: fieldFacts(reportedFields(content, 'engagement'), content.pentest.fields, words),
        }),
      },
    },
  },
};
