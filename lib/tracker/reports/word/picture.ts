import { escapeAttribute } from '../../../formats/xml/characters.ts';
import type { ImageBlock } from '../document.ts';
import type { Canvas } from './canvas.ts';
import { RELATIONS, RULE, run } from './markup.ts';

const DRAWING = 'http://schemas.openxmlformats.org/drawingml/2006';
const EMU_PER_PIXEL = 9525;
const EMU_PER_TWIP = 635;
/** Leaves room for a heading above and the caption below. */
const SHARE_OF_HEIGHT = 0.7;

/** At its own size if that fits the page, and else scaled down. */
export function drawPicture(canvas: Canvas, image: ImageBlock): string {
  const scale = Math.min(
    EMU_PER_PIXEL,
    (canvas.page.width * EMU_PER_TWIP - 2 * EMU_PER_PIXEL) / image.width,
    (canvas.page.height * EMU_PER_TWIP * SHARE_OF_HEIGHT) / image.height,
  );
  const extent = `cx="${Math.ceil(image.width * scale)}" cy="${Math.ceil(image.height * scale)}"`;
  const id = canvas.newId();
  const identity = `id="${id}" name="Picture ${id}" descr="${escapeAttribute(image.caption)}"`;
  const drawing = [
    `<w:r><w:drawing><wp:inline xmlns:wp="${DRAWING}/wordprocessingDrawing" distT="0" distB="0" distL="0" distR="0">`,
    `<wp:extent ${extent}/><wp:effectExtent l="9525" t="9525" r="9525" b="9525"/><wp:docPr ${identity}/>`,
    `<a:graphic xmlns:a="${DRAWING}/main"><a:graphicData uri="${DRAWING}/picture">`,
    `<pic:pic xmlns:pic="${DRAWING}/picture"><pic:nvPicPr><pic:cNvPr ${identity}/><pic:cNvPicPr/></pic:nvPicPr>`,
    `<pic:blipFill><a:blip xmlns:r="${RELATIONS}" r:embed="${canvas.image(image)}"/>`,
    '<a:stretch><a:fillRect/></a:stretch></pic:blipFill>',
    `<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext ${extent}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>`,
    `<a:ln w="6350"><a:solidFill><a:srgbClr val="${RULE}"/></a:solidFill></a:ln></pic:spPr>`,
    '</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>',
  ].join('');
  return canvas.paragraph('ReportFigure', drawing) + canvas.paragraph('Caption', run(image.caption));
}
