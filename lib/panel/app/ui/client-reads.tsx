import { Eye } from 'lucide-preact';
import type { JSX } from 'preact';

interface Props {
  /** What the report prints, where that is not the whole form or field: "the name and dates". */
  what?: string;
}

/** Says that the report prints what is being edited. Use it once in a form, or as a field's `hint`. */
export function ClientReads({ what = 'this' }: Props): JSX.Element {
  return (
    <span class="client-reads">
      <Eye size={13} aria-hidden />
      The client will read {what}.
    </span>
  );
}
