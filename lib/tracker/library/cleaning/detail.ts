import type { Span } from '../../reports/text/span.ts';

/** A part of a text that the library must not keep. */
export interface Detail extends Span {
  placeholder: string;
}
