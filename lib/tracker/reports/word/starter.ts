import { sectionNames } from '../document.ts';
import { standardWords } from '../words/standard.ts';
import type { Parts } from './archive.ts';
import {
  BOLD,
  borders,
  colour,
  DOCX_TYPE,
  FIELD_END,
  fieldStart,
  INK,
  MAIN,
  paragraph,
  RELATIONS,
  run,
  WORD_TYPE,
} from './markup.ts';
import { CONTENT_TYPES, PACKAGE, WordPackage } from './package.ts';
import { findingsLayout, marker } from './starter-findings.ts';
import { resolveStyles } from './styles.ts';

const PAGE =
  '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1247" w:bottom="1304" w:left="1247" w:header="680" w:footer="624" w:gutter="0"/>';
const RIGHT_TAB = '<w:tabs><w:tab w:val="right" w:pos="9412"/></w:tabs>';
const DEFAULTS = `<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>${colour('20262E')}<w:sz w:val="20"/><w:lang w:val="en-GB"/></w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>`;
const MODERN_LAYOUT =
  '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>';

function emptyPackage(): WordPackage {
  const encoder = new TextEncoder();
  const types = `<Types xmlns="${PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/><Override PartName="/word/document.xml" ContentType="${DOCX_TYPE}.main+xml"/></Types>`;
  const root = `<Relationships xmlns="${PACKAGE}/relationships"><Relationship Id="rId1" Type="${RELATIONS}/officeDocument" Target="word/document.xml"/></Relationships>`;
  return new WordPackage(
    new Map([
      [CONTENT_TYPES, encoder.encode(types)],
      ['_rels/.rels', encoder.encode(root)],
    ]),
  );
}

/** Every key, so that the starter is also their list. */
function wordsBlock(): string {
  const line = (text: string, look = '', properties = ''): string =>
    paragraph('ReportCell', run(text, look), properties);
  const remark =
    '# These pages are not printed. Change the text after "=" to reword or translate the report.';
  return [
    marker('{{#words}}'),
    line(remark, BOLD, '<w:pageBreakBefore/>'),
    ...Object.entries(standardWords).map(([key, text]) => line(`${key} = ${text}`, '<w:noProof/>')),
    marker('{{/words}}'),
  ].join('');
}

/** The standard report is this template, filled. */
export function starterTemplate(): Parts {
  const file = emptyPackage();
  const add = (kind: string, root: string, content: string): string =>
    file.add(
      kind,
      `${kind}.xml`,
      `${WORD_TYPE}.${kind}+xml`,
      `<w:${root} xmlns:w="${MAIN}">${content}</w:${root}>`,
    );
  const block = (name: string): string => paragraph('BodyText', run(`{{${name}}}`));

  add('styles', 'styles', DEFAULTS + resolveStyles('<styles/>').missing);
  add('settings', 'settings', MODERN_LAYOUT);
  const header = add('header', 'hdr', paragraph('Header', run('{{kind}}\t{{code}}'), RIGHT_TAB));
  const pageNumber = `${fieldStart('PAGE')}${run('1')}${FIELD_END}`;
  const footer = add(
    'footer',
    'ftr',
    paragraph('Footer', run('{{footer}}\t{{words.cover.page}} ') + pageNumber, RIGHT_TAB),
  );
  const running = `<w:headerReference w:type="default" r:id="${header}"/><w:footerReference w:type="default" r:id="${footer}"/>`;
  const body = [
    paragraph(
      'Subtitle',
      run('{{organization}}'),
      `<w:pBdr>${borders(['bottom'], INK, 24, 10)}</w:pBdr><w:spacing w:after="2800"/>`,
    ),
    paragraph('Subtitle', run('{{kind}}')),
    paragraph('Title', run('{{title}}'), '<w:spacing w:after="900"/>'),
    block('details'),
    paragraph('Footer', run('{{notice}}'), `<w:spacing w:before="2400"/><w:sectPr>${PAGE}</w:sectPr>`),
    paragraph('TOCHeading', run('{{words.section.contents}}')),
    paragraph('ReportGap', run('{{contents}}'), `<w:sectPr>${running}${PAGE}</w:sectPr>`),
    ...sectionNames.map((name) => (name === 'findings' ? findingsLayout() : block(`${name}_section`))),
    wordsBlock(),
    `<w:sectPr>${running}${PAGE}</w:sectPr>`,
  ];
  file.write(
    file.main,
    `<w:document xmlns:w="${MAIN}" xmlns:r="${RELATIONS}"><w:body>${body.join('')}</w:body></w:document>`,
  );
  return file.finish();
}
