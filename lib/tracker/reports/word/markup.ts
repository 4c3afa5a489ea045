import { escapeText } from '../../../formats/xml/characters.ts';

// Word refuses properties that are out of the schema's order, so they are written in that order here.

export const MAIN = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
export const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
export const WORD_TYPE = 'application/vnd.openxmlformats-officedocument.wordprocessingml';
export const DOCX_TYPE = `${WORD_TYPE}.document`;

export const INK = '1B2A41';
export const MUTED = '5B6675';
export const RULE = 'D5DAE1';
export const TINT = 'F3F5F8';

export const KEEP_NEXT = '<w:keepNext/>';
export const BOLD = '<w:b/>';

export function textElement(text: string): string {
  const open = '<w:t xml:space="preserve">';
  const content = escapeText(text.replace(/\r\n?/g, '\n'))
    .replaceAll('\n', `</w:t><w:br/>${open}`)
    .replaceAll('\t', `</w:t><w:tab/>${open}`);
  return `${open}${content}</w:t>`;
}

export function run(text: string, properties = ''): string {
  return `<w:r>${properties && `<w:rPr>${properties}</w:rPr>`}${textElement(text)}</w:r>`;
}

export function paragraph(styleId: string, runs: string, properties = ''): string {
  return `<w:p><w:pPr><w:pStyle w:val="${styleId}"/>${properties}</w:pPr>${runs}</w:p>`;
}

export function colour(hex: string): string {
  return `<w:color w:val="${hex}"/>`;
}

export function shading(hex: string): string {
  return `<w:shd w:val="clear" w:color="auto" w:fill="${hex}"/>`;
}

/** `size` is in eighths of a point, and `space` in points. */
export function borders(sides: string[], hex: string, size = 4, space = 0): string {
  return sides
    .map((side) => `<w:${side} w:val="single" w:sz="${size}" w:space="${space}" w:color="${hex}"/>`)
    .join('');
}

export function fieldStart(instruction: string): string {
  return `<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText xml:space="preserve"> ${instruction} </w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>`;
}

export const FIELD_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>';
