// nmap's `192.0.2.1,3` has commas, as a CSV file has. They are masked while the text is cut into cells.

const MASK = '\ue000';
/** The same, where a person wrote `192.0.2.20, 21 and 22`. */
const LOOSE_MASK = '\ue001';

// Not in the first octet: `7,192.0.2.1` is a numbered row.
const OCTET_LIST = /(?<![\w.*"-])[\d*-]+\.(?:[\d*,-]+\.){2}[\d*-]+(?:,[\d-]+)*(?![\w-]|\.\d)/g;
const JOINER = '(?:, ?| and | ?& ?)';
const LOOSE_LIST = new RegExp(
  String.raw`(?<![\w.*"-])(\d+(?:\.\d+){3})((?:${JOINER}\.?\d{1,3}){2,}|${JOINER}(?:\.\d{1,3}|\d{1,3}(?=[,;.]|$)))(?![\w-]|[./]\d)`,
  'g',
);
const ENDS_IN_LIST = /^[\d*.\ue000\ue001-]+[\ue000\ue001][\d-]+$/;

function areOctets(list: string): boolean {
  return !/\d{4}|[3-9]\d\d|2[6-9]\d|25[6-9]/.test(list);
}

export function maskOctetLists(line: string): string {
  return line
    .replace(LOOSE_LIST, (list, address, more: string) =>
      areOctets(list) && /[ &.]/.test(more) ? address + more.replace(/\D+/g, LOOSE_MASK) : list,
    )
    .replace(OCTET_LIST, (list) => (areOctets(list) ? list.replaceAll(',', MASK) : list));
}

/** Whether all lines are like `192.0.2.1,22`, which is more likely a table than nmap's octet lists. */
export function areAddressAndNumber(masked: string[]): boolean {
  return masked.length > 1 && masked.every((line) => /^[\d.]+\ue000\d+$/.test(line));
}

export function unmask(text: string): string {
  return text.replace(/[\ue000\ue001]/g, ',');
}

/** Whether a cell can be a list of addresses, and also an address with further columns. */
export function isUnclear(cell: string, commasPartColumns: boolean): boolean {
  return ENDS_IN_LIST.test(cell) && (commasPartColumns || cell.includes(LOOSE_MASK));
}

export function asColumns(cell: string): string[] {
  return cell.split(/[\ue000\ue001](?!.*\.)/);
}
