import type { ReportFinding } from '../content/findings.ts';
import type { OpenPort } from '../content/hosts.ts';
import type { ReportContent } from '../content/read.ts';
import type { Cover, ReportBlock, Section, SectionName } from '../document.ts';
import { composeSection } from '../sections/compose.ts';
import { coverOf } from '../sections/cover.ts';
import { Figures } from '../sections/figures.ts';
import type { Words } from '../words/words.ts';

/** A part of a finding that may show its attachments. */
export interface Part {
  name: string;
  layOut(finding: ReportFinding, report: Report, figures: Figures, level: number): ReportBlock[];
  /** It shows the attachments that no other part has shown. */
  takesRest?: boolean;
}

/** What a template prints, as far as the content depends on it. */
export interface Layout {
  /** In the template's order, each with the level of its top headings. */
  parts: (Part & { level: number })[];
  hasLocationsAppendix: boolean;
}

interface LaidOut {
  figures: Figures;
  parts: Map<string, ReportBlock[]>;
}

/** What a template's tags are read from. Nothing is laid out until a tag asks for it, and then only once. */
export class Report {
  readonly content: ReportContent;
  readonly words: Words;
  readonly cover: Cover;
  readonly layout: Layout;
  readonly #sections = new Map<SectionName, Section>();
  readonly #findings = new Map<ReportFinding, LaidOut>();
  readonly #ports: Map<string, OpenPort>;
  #lastFigure = 0;

  constructor(content: ReportContent, words: Words, layout: Layout) {
    this.content = content;
    this.words = words;
    this.cover = coverOf(content, words);
    this.#ports = new Map(content.ports.rows.map((row) => [`${row.host} ${row.port}`, row]));
    const parts = layout.parts.toSorted(
      (a, b) => Number(a.takesRest ?? false) - Number(b.takesRest ?? false),
    );
    this.layout = { ...layout, parts };
  }

  section(name: SectionName): Section {
    const section =
      this.#sections.get(name) ??
      composeSection(name, this.content, this.words, this.layout.hasLocationsAppendix);
    this.#sections.set(name, section);
    return section;
  }

  /** A part that only a condition names takes no figure from those that print. */
  part(finding: ReportFinding, part: Part): ReportBlock[] {
    const { parts } = this.#laidOut(finding);
    const blocks =
      parts.get(part.name) ?? part.layOut(finding, this, new Figures(this.words, finding.attachments), 1);
    parts.set(part.name, blocks);
    return blocks;
  }

  /** A limit may have left the details of the last hosts' ports unread. */
  port(host: string, port: string): OpenPort {
    return this.#ports.get(`${host} ${port}`) ?? { host, port, service: null, software: null };
  }

  figures(finding: ReportFinding): Figures {
    return this.#laidOut(finding).figures;
  }

  #laidOut(finding: ReportFinding): LaidOut {
    const known = this.#findings.get(finding);
    if (known) return known;
    const figures = new Figures(this.words, finding.attachments, () => ++this.#lastFigure);
    const parts = new Map(
      this.layout.parts.map(({ name, layOut, level }) => [name, layOut(finding, this, figures, level)]),
    );
    this.#findings.set(finding, { figures, parts });
    return { figures, parts };
  }
}
