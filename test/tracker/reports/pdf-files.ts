import { paragraphOf, zipOf } from './word-files.ts';

const BODY = 'word/document.xml';
const RELATIONS = 'word/_rels/document.xml.rels';
const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const DRAWING = 'http://schemas.openxmlformats.org/drawingml/2006';
const VML = 'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"';

export const mark = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
export const text = (words) => `<w:r><w:t>${words}</w:t></w:r>`;
/** Word splits an instruction among runs at will. */
export const opening = (instruction) =>
  mark('begin') +
  [instruction.slice(0, 2), instruction.slice(2)]
    .map((piece) => `<w:r><w:instrText xml:space="preserve">${piece}</w:instrText></w:r>`)
    .join('') +
  mark('separate');
export const field = (instruction, shown) => opening(instruction) + text(shown) + mark('end');
export const styled = (style, words, properties = '') =>
  `<w:p><w:pPr><w:pStyle w:val="${style}"/>${properties}</w:pPr>${text(words)}</w:p>`;

/** As Word's References tab inserts one. */
export const ownContents = (instruction) =>
  `<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj></w:sdtPr><w:sdtContent>${styled('TOCHeading', 'Contents')}<w:p>${opening(instruction)}${text('Stale')}${field('PAGEREF _Toc1 \\h', '9')}</w:p><w:p>${text('Stale too')}</w:p><w:p>${mark('end')}</w:p></w:sdtContent></w:sdt>`;

/** Each relation is a kind, a target and, unless it is external, the content. Its id is `own` and its index. */
export function templateOf(starter, body, parts = {}, relations = []) {
  const all = {
    ...starter,
    [BODY]: starter[BODY].replace(/(?<=<w:body>).*(?=<w:sectPr>)/s, () => body),
    ...parts,
  };
  for (const [at, [kind, target, content, type]] of relations.entries()) {
    const isNew = !(`word/${target}` in starter);
    if (content) all[`word/${target}`] = content;
    if (!isNew) continue;
    const relation = `<Relationship Id="own${at}" Type="${OFFICE}/${kind}" Target="${target}"${content ? '' : ' TargetMode="External"'}/>`;
    all[RELATIONS] = all[RELATIONS].replace('</Relationships>', `${relation}$&`);
    if (!content) continue;
    const contentType = type ?? `application/vnd.openxmlformats-officedocument.wordprocessingml.${kind}+xml`;
    const override = `<Override PartName="/word/${target}" ContentType="${contentType}"/>`;
    all['[Content_Types].xml'] = all['[Content_Types].xml'].replace('</Types>', `${override}$&`);
  }
  return zipOf(all);
}

const picture = (source) =>
  `<w:drawing><wp:inline xmlns:wp="${DRAWING}/wordprocessingDrawing"><wp:extent cx="1800000" cy="360000"/><wp:docPr id="1" name="p"/><a:graphic xmlns:a="${DRAWING}/main"><a:graphicData uri="${DRAWING}/picture"><pic:pic xmlns:pic="${DRAWING}/picture"><pic:nvPicPr><pic:cNvPr id="1" name="p"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip ${source}/></pic:blipFill><pic:spPr><a:prstGeom prst="rect"/></pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing>`;
const shape = (source) => `<v:shape id="s" style="width:90pt;height:20pt"><v:imagedata ${source}/></v:shape>`;

/** It links to `own.svg` and `own.txt` below each address, in every way that Word has. */
export function linkingTemplate(starter, addresses) {
  const relations = [];
  const relate = (...relation) => `own${relations.push(relation) - 1}`;
  const body = addresses.flatMap((base, at) => {
    const [image, words] = [`${base}/own.svg`, `${base}/own.txt`];
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="200" height="40"><image width="200" height="40" xlink:href="${image}"/></svg>`;
    const chunk = relate('aFChunk', `chunk${at}.html`, `<html><img src="${image}"></html>`, 'text/html');
    const inRuns = [
      picture(`r:link="${relate('image', image)}"`),
      picture(`r:link="${relate('hyperlink', image)}"`),
      picture(`r:embed="${relate('image', `media/a${at}.png`, svg, 'image/png')}"`),
      picture(`r:embed="${relate('customXml', `item${at}.xml`, svg, 'application/xml')}"`),
      `<w:pict ${VML}>${shape(`r:id="${relate('image', image)}"`)}</w:pict>`,
      `<w:pict ${VML}>${shape(`src="${image}" o:href="${image}"`)}</w:pict>`,
      `<w:object ${VML}>${shape('')}<o:OLEObject Type="Link" ProgID="Word.Document.12" ShapeID="s" UpdateMode="Always" r:id="${relate('oleObject', words)}"/></w:object>`,
    ];
    return [
      ...inRuns.map((xml) => `<w:p><w:r>${xml}</w:r></w:p>`),
      ...[
        `INCLUDETEXT "${words}"`,
        `INCLUDEPICTURE "${image}" \\d`,
        `LINK Word.Document.12 "${words}" \\a`,
      ].flatMap((instruction) => [
        `<w:p>${field(instruction, 'Last shown')}</w:p>`,
        `<w:p><w:fldSimple w:instr='${instruction}'>${text('Last shown')}</w:fldSimple></w:p>`,
      ]),
      `<w:p><w:hyperlink r:id="${relate('hyperlink', words)}">${text('A link')}</w:hyperlink></w:p>`,
      `<w:p>${field(`HYPERLINK "${words}"`, 'A link')}</w:p>`,
      `<w:p><w:subDoc r:id="${relate('subDocument', words)}"/></w:p>`,
      `<w:altChunk r:id="${chunk}"/><w:altChunk r:id="${relate('aFChunk', words)}"/>`,
    ];
  });
  const attached = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="t" Type="${OFFICE}/attachedTemplate" Target="${addresses[0]}/own.dotx" TargetMode="External"/></Relationships>`;
  const parts = {
    'word/_rels/settings.xml.rels': attached,
    'word/settings.xml': starter['word/settings.xml'].replace(
      '<w:compat>',
      `<w:attachedTemplate xmlns:r="${OFFICE}" r:id="t"/>$&`,
    ),
  };
  return templateOf(starter, body.join('') + paragraphOf('{{findings}}'), parts, relations);
}
