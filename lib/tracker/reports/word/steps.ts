import type { Reference } from '../tags/lookup.ts';
import type { Canvas } from './canvas.ts';
import type { Marks } from './repeats.ts';
import type { Element, Section } from './tree.ts';

// A template's part, checked and ready to be filled. A string is XML that is the same in every report.

/** The loop over findings around a tag, and where its finding is among the open records. */
export interface FindingLoop {
  loop: LoopStep;
  depth: number;
}

export interface TextStep {
  type: 'text';
  reference: Reference;
  dateFormat?: string;
  /** The XML of its run, before and after the text. */
  open: string;
  close: string;
  /** Set on a finding's ref and title, which mark its write-up or else link to it. */
  namesFinding?: FindingLoop;
}

export interface BlockStep {
  type: 'block';
  reference: Reference;
  level: number;
  room: Canvas['page'];
  /** For its plain paragraphs, in place of Body Text. */
  style?: string;
  /** For a custom field that turns out not to be Markdown. */
  text: TextStep;
}

export interface ConditionStep {
  type: 'condition';
  reference: Reference;
  isNegated: boolean;
  wanted?: string[];
  steps: Step[];
}

export interface LoopStep {
  type: 'loop';
  reference: Reference;
  spans: Section['spans'];
  steps: Step[];
  marks: Marks;
  /** What it prints of a finding beyond a line in a list. Links lead to the loop that prints the most. */
  writesUp: Set<string>;
}

export interface ParagraphStep {
  type: 'paragraph';
  open: string;
  properties?: Element;
  steps: Step[];
  /** It holds a block, a loop or a condition, so it may be split, or be left with nothing. */
  mayVanish: boolean;
  /** Set if it is a heading that names a finding. */
  level?: number;
}

export interface ElementStep {
  type: 'element';
  name: string;
  open: string;
  close: string;
  steps: Step[];
}

export type Step =
  | string
  | TextStep
  | BlockStep
  | { type: 'paint'; reference: Reference }
  | ConditionStep
  | LoopStep
  | ParagraphStep
  | ElementStep;
