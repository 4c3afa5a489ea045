import type { Block } from '../../formats/markdown/parse.ts';
import type { Severity } from '../findings/severity.ts';
import type { Words } from './words/words.ts';

// The report's content, independent of HTML and Word. Wording and order are decided once; renderers only draw.
// Every string is free of characters that XML forbids.

export interface Fact {
  label: string;
  value: string;
}

export interface Picture {
  /** Of its bytes, in `Pictures`. */
  key: string;
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  /** In pixels. */
  width: number;
  height: number;
}

/** The bytes are kept beside the content, so that they are not copied to another thread with it. */
export type Pictures = Map<string, Uint8Array>;

export type PictureFile = Omit<Picture, 'key'> & { bytes: Uint8Array };

export interface ImageBlock extends Picture {
  type: 'image';
  /** Whole, as printed: "Figure 3. The login form". */
  caption: string;
}

export interface TableCell {
  text: string;
  /** Draws the text as a label in this severity's colour. */
  severity?: Severity;
  /** The anchor that the text links to. */
  link?: string;
}

export interface TableColumn {
  /** A table without any has no header row. */
  title: string;
  /** Percent of the table's width. A table's add up to 100. */
  width: number;
  align?: 'right';
  monospace?: boolean;
}

export interface FindingBlock {
  type: 'finding';
  anchor: string;
  ref: string;
  title: string;
  severity: Severity;
  severityFact: Fact;
  /** The level of its own heading, "ref title". */
  level: number;
  facts: Fact[];
  /** Description, impact and so on, each under a heading one level down. */
  blocks: ReportBlock[];
}

export type ReportBlock =
  /** A section's own title is level 1, so these start at 2. */
  | { type: 'heading'; level: number; text: string; anchor?: string }
  /** `link` is the anchor that its text links to. */
  | { type: 'paragraph'; text: string; link?: string }
  /**
   * The team's text. Its headings already have their level in the report (at most 6), and it holds no
   * `attachment` inline: those became image or placeholder blocks after it.
   */
  | { type: 'markdown'; blocks: Block[] }
  | { type: 'facts'; facts: Fact[] }
  | { type: 'table'; columns: TableColumn[]; rows: TableCell[][] }
  /** One bar for each severity, worst first, including those with no findings. */
  | { type: 'chart'; bars: { severity: Severity; label: string; count: number; countText: string }[] }
  | FindingBlock
  | ImageBlock
  /** A text file, as code under its title. */
  | { type: 'listing'; title: string; text: string }
  /** Replaces evidence that cannot be shown, or says what was cut. Drawn as a muted note. */
  | { type: 'placeholder'; text: string };

/** In the order of the standard report. */
export const sectionNames = [
  'executive_summary',
  'severity_chart',
  'findings_overview',
  'retest',
  'scope',
  'method',
  'findings',
  'locations_appendix',
  'appendix',
] as const;
export type SectionName = (typeof sectionNames)[number];

export interface Section {
  name: SectionName;
  title: string;
  startsPage: boolean;
  /** Never empty. */
  blocks: ReportBlock[];
}

/** An unknown value is an empty string. */
export interface Cover {
  /** "Penetration test report" or "Retest report". */
  kind: string;
  /** The engagement's name. */
  title: string;
  code: string;
  client: string;
  /** Who did the test. */
  organization: string;
  /** The client, the dates and so on, labelled for the cover page. */
  facts: Fact[];
  /** The confidentiality notice at the foot of the cover. */
  notice: string;
  /** The running footer, beside the page number. */
  footer: string;
}

export interface ClientReport {
  words: Words;
  cover: Cover;
  /** In order. Empty sections are left out. */
  sections: Section[];
}
