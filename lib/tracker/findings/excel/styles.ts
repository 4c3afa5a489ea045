import type { Severity } from '../severity.ts';

export const SPREADSHEET_NAMESPACE = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';

export type Style = 'header' | 'text' | 'score' | 'date' | 'day' | Severity;

interface CellFormat {
  /** A filled cell has bold text in `color`. */
  fill?: string;
  color?: string;
  numberFormat?: string;
  align?: 'center';
}

const cellFormats: Record<Style, CellFormat> = {
  header: { fill: '1F2937', color: 'FFFFFF' },
  text: {},
  score: { numberFormat: '0.0', align: 'center' },
  date: { numberFormat: 'yyyy\\-mm\\-dd\\ hh:mm' },
  day: { numberFormat: 'yyyy\\-mm\\-dd' },
  critical: { fill: '7F1D1D', color: 'FFFFFF', align: 'center' },
  high: { fill: 'DC2626', color: 'FFFFFF', align: 'center' },
  medium: { fill: 'F59E0B', color: '000000', align: 'center' },
  low: { fill: 'FDE68A', color: '000000', align: 'center' },
  info: { fill: 'BFDBFE', color: '000000', align: 'center' },
};

const styleNames = Object.keys(cellFormats);

/** Lower numbers are Excel's own formats. */
const FIRST_NUMBER_FORMAT = 164;

/** The first style is the workbook's default. */
export function styleIndex(style: Style): number {
  return styleNames.indexOf(style) + 1;
}

function font({ color }: CellFormat): string {
  return `<font>${color ? '<b/>' : ''}<sz val="11"/><color rgb="FF${color ?? '000000'}"/><name val="Calibri"/></font>`;
}

function counted(name: string, items: string[]): string {
  return `<${name} count="${items.length}">${items.join('')}</${name}>`;
}

export function stylesXml(): string {
  const numberFormats: string[] = [];
  const fonts = [font({})];
  // Excel reserves the first two fills.
  const fills = ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`);
  const edges = ['left', 'right', 'top', 'bottom'].map(
    (edge) => `<${edge} style="thin"><color rgb="FFD1D5DB"/></${edge}>`,
  );
  const plain = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>';

  const cellStyles = Object.values(cellFormats).map((format) => {
    const formatId = format.numberFormat ? FIRST_NUMBER_FORMAT + numberFormats.length : 0;
    if (formatId) numberFormats.push(`<numFmt numFmtId="${formatId}" formatCode="${format.numberFormat}"/>`);
    const fontId = fonts.push(font(format)) - 1;
    const fillId = format.fill
      ? fills.push(
          `<fill><patternFill patternType="solid"><fgColor rgb="FF${format.fill}"/></patternFill></fill>`,
        ) - 1
      : 0;
    // With quotePrefix, text that starts with = stays text when someone edits the cell.
    const kind = formatId ? 'applyNumberFormat="1"' : 'quotePrefix="1"';
    return `<xf numFmtId="${formatId}" fontId="${fontId}" fillId="${fillId}" borderId="1" xfId="0" ${kind}
      applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1"><alignment
      horizontal="${format.align ?? 'left'}" vertical="top" wrapText="1"/></xf>`;
  });

  return [
    `<styleSheet xmlns="${SPREADSHEET_NAMESPACE}">`,
    counted('numFmts', numberFormats),
    counted('fonts', fonts),
    counted('fills', fills),
    counted('borders', ['<border/>', `<border>${edges.join('')}</border>`]),
    counted('cellStyleXfs', [plain]),
    counted('cellXfs', [plain, ...cellStyles]),
    counted('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    '</styleSheet>',
  ].join('');
}
