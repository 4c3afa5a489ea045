import { maskSecrets } from '../../findings/printing/mask.ts';
import { printable } from '../printable.ts';

/** Colour codes go first, since one between a name and its value would hide a secret from the mask. */
export function masked<Text extends string | null>(text: Text): Text {
  return (text && maskSecrets(printable(text))) as Text;
}
