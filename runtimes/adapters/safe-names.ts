import { Buffer } from 'node:buffer';

/** Leaves room, within the usual 255 bytes, for an ending and a number. */
const MAX_STEM_BYTES = 200;

const DEVICE = /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(\.|$)/i;

/** What a file manager acts on when it shows a folder, or runs at a click without an execute bit. */
const ACTIVE_ENDING = new RegExp(
  `^\\.(${`app appref-ms bat chm cmd com command cpl desktop directory exe fileloc hta inetloc inf ini jar js jse
  library-ms lnk msc msi pif ps1 reg scf scr search-ms searchconnector-ms terminal theme url vbe vbs webloc wsf wsh`
    .split(/\s+/)
    .join('|')})$`,
  'i',
);

function shortened(stem: string): string {
  const characters = [...stem];
  while (Buffer.byteLength(characters.join('')) > MAX_STEM_BYTES) characters.pop();
  return characters.join('');
}

/** Gives the entries of one folder names that are plain, visible and distinct on every system. */
export class SafeNames {
  readonly #lastNumbers = new Map<string, number>();

  add(wanted: string): string {
    const plain = wanted.replace(/[\p{C}<>:"/\\|?*{}]|^[. ]|[. ]$/gu, '_');
    const [, typedStem = '', typedEnding = ''] = /^(.*?)(\.[\w-]{1,20})?$/su.exec(plain) ?? [];
    const stem = shortened(DEVICE.test(plain) ? `_${typedStem}` : typedStem).replace(/[. ]$/, '_');
    const ending = ACTIVE_ENDING.test(typedEnding) ? `${typedEnding}.txt` : typedEnding;
    return this.#distinct(stem, ending);
  }

  #distinct(stem: string, ending: string): string {
    const folded = (stem + ending).normalize('NFD').toUpperCase();
    const number = (this.#lastNumbers.get(folded) ?? 0) + 1;
    this.#lastNumbers.set(folded, number);
    return number === 1 ? stem + ending : this.#distinct(`${stem} (${number})`, ending);
  }
}
