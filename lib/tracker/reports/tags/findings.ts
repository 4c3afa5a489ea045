import { type Severity, severities } from '../../findings/severity.ts';
import { retestResults } from '../../vocabularies.ts';
import type { ReportFinding } from '../content/findings.ts';
import { noPlaces, type ReportPlace } from '../content/places.ts';
import { MAX_FINDINGS, MAX_TEXT_MIB } from '../limits.ts';
import { fieldFacts, fieldParts, reportedFields } from '../sections/custom-fields.ts';
import { findingParts } from '../sections/findings.ts';
import { markdownBlocks } from '../sections/markdown-blocks.ts';
import { shownStatus } from '../sections/overview.ts';
import { locationBlocks, outcomeLabel, proofText } from '../sections/places.ts';
import { customField, factScope } from './custom-fields.ts';
import { count, type Definition, type Rows, type Scope, texts } from './definition.ts';
import type { Part, Report } from './report.ts';

const TEXTS = ['description', 'impact', 'reproduction', 'remediation', 'references'] as const;
const NO_TEXTS = Object.fromEntries(TEXTS.map((name) => [name, null]));

function severityNames<Row>(read: (row: Row) => Severity): Record<string, Definition<Row>> {
  return {
    severity: {
      text: (row, { words }) => words.say(`severity.${read(row)}`),
      key: read,
      choices: severities,
    },
    severity_colour: { paints: read },
  };
}

function parts(...all: Part[]): Record<string, Definition<ReportFinding>> {
  return Object.fromEntries(
    all.map((part): [string, Definition<ReportFinding>] => [
      part.name,
      { part, blocks: (finding, report) => report.part(finding, part) },
    ]),
  );
}

const occurrenceScope: Scope<{ place: ReportPlace; finding: ReportFinding }> = {
  prefix: 'occurrence',
  names: {
    location: { text: ({ place, finding }) => place.location ?? finding.affected_asset },
    status: {
      text: ({ place, finding }, { words }) => outcomeLabel(place, finding, words),
      key: ({ place: { outcome }, finding }) =>
        outcome === 'not_fixed' && !finding.retest_result ? 'open' : outcome,
      choices: ['open', ...retestResults],
    },
    retest_result: {
      text: ({ place, finding }, { words }) => finding.retest_result && outcomeLabel(place, finding, words),
      key: ({ place, finding }) => finding.retest_result && place.outcome,
      choices: retestResults,
    },
    note: { text: ({ place }) => place.note },
    proof: { text: ({ place }, { words }) => proofText(place, words) },
    evidence: {
      isSet: ({ place }) => Boolean(place.evidence),
      blocks: ({ place, finding }, report, level) =>
        markdownBlocks(place.evidence, level, report.figures(finding)),
    },
  },
};

export const findingScope: Scope<ReportFinding> = {
  prefix: 'finding',
  customField,
  names: {
    ...texts('ref', 'title', 'affected_asset', 'cwe', 'cvss_vector', 'cvss_version'),
    ...severityNames(({ severity }: ReportFinding) => severity),
    cvss_score: {
      text: ({ cvss_score }, { words }) => (cvss_score === null ? null : words.score(cvss_score)),
    },
    status: {
      text: ({ status }, { words }) => words.say(`status.${status}`),
      key: ({ status }) => status,
      choices: ['open', 'fixed', 'accepted_risk'],
    },
    retest_result: {
      text: ({ retest_result }, { words }) => retest_result && words.say(`status.${retest_result}`),
      key: ({ retest_result }) => retest_result,
      choices: retestResults,
    },
    overview_status: {
      text: (finding, { words, content }) =>
        words.say(`status.${shownStatus(finding, content.findings.isRetest)}`),
      key: (finding, { content }) => shownStatus(finding, content.findings.isRetest),
      choices: ['new', 'open', 'accepted_risk', ...retestResults],
    },
    only_location: {
      text: ({ places: [first], places_total, affected_asset }) =>
        first && places_total === 1 && first.location !== affected_asset ? first.location : null,
    },
    ...parts(
      ...TEXTS.map(
        (name): Part => ({
          name,
          layOut: (finding, _report, figures, level) => markdownBlocks(finding[name], level, figures),
        }),
      ),
      {
        name: 'locations',
        layOut: (finding, { words, layout }) => locationBlocks(finding, words, layout.hasLocationsAppendix),
      },
      {
        name: 'evidence',
        takesRest: true,
        layOut: (finding, { words }, figures, level) =>
          findingParts({ ...finding, ...NO_TEXTS }, words, figures, level, true).evidence,
      },
      {
        name: 'attachments',
        takesRest: true,
        layOut: (finding, { words }, figures, level) =>
          findingParts({ ...finding, ...NO_TEXTS, ...noPlaces() }, words, figures, level).evidence,
      },
      {
        name: 'long_fields',
        layOut: ({ fields }, { content, words }, figures, level) =>
          fieldParts(reportedFields(content, 'finding'), fields, words, figures, level),
      },
    ),
    short_fields: {
      list: {
        scope: factScope,
        read: ({ fields }, { content, words }) => ({
          rows: fieldFacts(reportedFields(content, 'finding'), fields, words),
        }),
      },
    },
    occurrences: {
      list: {
        scope: occurrenceScope,
        read(finding, { words }) {
          const n = finding.places_total - finding.places.length;
          const notice = n > 0 ? words.say('finding.more_locations', { n }) : undefined;
          return { rows: finding.places.map((place) => ({ place, finding })), notice };
        },
      },
    },
    occurrences_count: count(({ places_total }) => places_total),
  },
};

/** All that are written up, or those of one severity. */
export function readWriteUps({ content, words }: Report, severity?: Severity): Rows {
  const { writeUps, counts } = content.findings;
  const rows = severity ? writeUps.filter((finding) => finding.severity === severity) : writeUps;
  if (rows.length >= counts[severity ?? 'total']) return { rows };
  const limits = { findings: MAX_FINDINGS, mib: MAX_TEXT_MIB };
  return {
    rows,
    notice: words.say('finding.cut', { shown: writeUps.length, total: counts.total, ...limits }),
  };
}

export const severityScope: Scope<Severity> = {
  prefix: 'group',
  names: {
    ...severityNames((severity: Severity) => severity),
    heading: { text: (severity, { words }) => words.say(`group.${severity}`) },
    advice: { text: (severity, { words }) => words.say(`ratings.${severity}`) },
    count: count((severity, { content }) => content.findings.counts[severity]),
    remaining_count: count((severity, { content }) => content.findings.remaining[severity]),
    findings: { list: { scope: findingScope, read: (severity, report) => readWriteUps(report, severity) } },
  },
};
