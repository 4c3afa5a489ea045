import type { ReportContent } from '../content/read.ts';
import {
  type ClientReport,
  type ReportBlock,
  type Section,
  type SectionName,
  sectionNames,
} from '../document.ts';
import type { Words } from '../words/words.ts';
import { appendixSection } from './appendix.ts';
import { coverOf } from './cover.ts';
import { Figures } from './figures.ts';
import { findingsSection } from './findings.ts';
import { markdownBlocks } from './markdown-blocks.ts';
import { methodSection } from './method.ts';
import { chartSection, overviewSection } from './overview.ts';
import { locationsAppendix } from './places.ts';
import { retestSection } from './retest.ts';
import { scopeSection } from './scope.ts';

const SECTIONS: Record<
  SectionName,
  (content: ReportContent, words: Words, hasAppendix: boolean) => ReportBlock[]
> = {
  executive_summary: ({ pentest }, words) => markdownBlocks(pentest.executive_summary, 2, new Figures(words)),
  severity_chart: chartSection,
  findings_overview: overviewSection,
  retest: retestSection,
  scope: scopeSection,
  method: methodSection,
  findings: findingsSection,
  locations_appendix: locationsAppendix,
  appendix: appendixSection,
};
const ON_A_NEW_PAGE: SectionName[] = ['scope', 'findings', 'locations_appendix', 'appendix'];

/** Unless `locations_appendix` will print, each finding lists all its locations. */
export function composeSection(
  name: SectionName,
  content: ReportContent,
  words: Words,
  hasAppendix: boolean,
): Section {
  return {
    name,
    title: words.say(`section.${name}`),
    startsPage: ON_A_NEW_PAGE.includes(name),
    blocks: SECTIONS[name](content, words, hasAppendix),
  };
}

/** Lays the content out in the standard sections. */
export function composeReport(content: ReportContent, words: Words): ClientReport {
  const sections = sectionNames.map((name) => composeSection(name, content, words, true));
  return {
    words,
    cover: coverOf(content, words),
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
