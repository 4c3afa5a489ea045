import { severities } from '../../findings/severity.ts';
import type { Words } from '../words/words.ts';

/** All but letters and digits is escaped, so the text can end neither the string nor the element. */
function cssString(text: string): string {
  return `"${text.replace(/[^a-z\d]/giu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}"`;
}

/** The browser fills in `{page}` and `{pages}`. */
function pageNumber(words: Words): string {
  const parts = words.say('page.number').split(/\{(pages?)\}/);
  return parts.map((part, at) => (at % 2 ? `counter(${part})` : cssString(part))).join(' ');
}

const SANS = '"Segoe UI", "Helvetica Neue", Arial, "Liberation Sans", sans-serif';
const MONO = 'Consolas, Menlo, "Liberation Mono", monospace';

function tones(words: Words): string[] {
  return severities.map((severity) => {
    const { fill, ink } = words.colours(severity);
    return `.${severity} { --tone: #${fill}; --on-tone: #${ink} }`;
  });
}

const RULES = `
:root { --ink: #1c2430; --navy: #1b2f4e; --quiet: #566070; --line: #d8dde4; --wash: #f4f6f8 }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { margin: 0; color: var(--ink); background: #fff; font: 10pt/1.5 ${SANS}; overflow-wrap: break-word }
h1, h2, h3, h4, h5, h6 { margin: 1.3em 0 .4em; color: var(--navy); line-height: 1.25; break-after: avoid }
h1 { margin: 1.5em 0 .6em; padding-bottom: .25em; border-bottom: 1.5pt solid; font-size: 17pt }
section { counter-increment: section }
main { counter-reset: section }
section > h1::before { content: counter(section) ". " }
h2 { font-size: 12.5pt }
h3 { font-size: 11pt }
h4, h5, h6 { font-size: 10pt }
h5, h6 { color: var(--quiet) }
p, ul, ol, dl, pre, table, blockquote, figure { margin: 0 0 .75em }
ul, ol { padding-left: 1.7em }
li > p, li > ul, li > ol { margin-bottom: .2em }
a { color: #1d579b }
code, .mono { font: 8.8pt/1.45 ${MONO} }
code { padding: 0 .2em; background: var(--wash) }
pre { padding: .6em .8em; border: .5pt solid var(--line); background: var(--wash); white-space: pre-wrap; line-height: 1.3; tab-size: 4 }
pre code { padding: 0 }
blockquote { padding-left: 1em; border-left: 2pt solid var(--line); color: var(--quiet) }
hr { border: 0; border-top: .5pt solid var(--line) }
table { width: 100%; border-collapse: collapse; font-size: 9pt; font-variant-numeric: tabular-nums }
.fixed { table-layout: fixed }
th, td { padding: .25em .6em; border-bottom: .5pt solid var(--line); text-align: left; vertical-align: baseline }
dd, .long { overflow-wrap: anywhere }
.dense, .dense code { font-size: 7pt }
th { background: var(--wash); color: var(--navy) }
.right { text-align: right }
.center { text-align: center }
dl > div { display: flex; padding: .1em 0 }
dt { flex: 0 0 9.5em; padding-right: .5em; color: var(--quiet) }
dd { flex: 1; min-width: 0; margin: 0 }
.label { display: inline-block; min-width: 5.2em; padding: .05em .4em; border-radius: 2pt; background: var(--tone); color: var(--on-tone); font-size: 8.5pt; font-weight: 600; text-align: center; white-space: nowrap }
.chart dt { flex-basis: 8em; color: inherit }
.chart dd { display: flex; align-items: center; gap: .5em; font-weight: 600 }
.chart i { min-width: 2pt; height: 1.15em; background: var(--tone) }
article { margin-bottom: 2.4em }
article > header { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: .5em 1em; align-items: start; padding: .8em 1em; border-left: 3pt solid var(--tone); background: var(--wash); break-after: avoid }
article > header h3 { margin: 0; font-size: 12pt }
article > header dl { grid-column: 1 / -1; margin: 0; font-size: 9pt }
.ref { margin-right: .3em; color: var(--quiet); font-weight: 400 }
img { display: block; width: auto; height: auto; max-width: 100%; max-height: 190mm; border: .5pt solid var(--line) }
.listing { margin-bottom: .3em }
figcaption, .listing { margin-top: .4em; color: var(--quiet); font-size: 8.5pt }
.placeholder { padding: .5em .8em; border: .5pt dashed #aab2bd; color: var(--quiet); font-size: 9pt }
.whole, .lead, .chart, tr, figure, .placeholder, article > header { break-inside: avoid }
.lead:not(:last-child), p:has(+ pre) { break-after: avoid }
.cover { display: flex; flex-direction: column; padding-top: 30mm; border-top: 8pt solid var(--navy) }
.cover h1 { margin: .15em 0 1em; padding-bottom: .6em; font-size: 28pt }
.cover dl { font-size: 11.5pt; line-height: 1.8 }
.kind { margin: 0; color: var(--quiet); font-size: 12pt; letter-spacing: .1em; text-transform: uppercase }
nav { margin: 14mm 0; color: var(--navy) }
nav ol { margin-top: .4em; padding-left: 1.3em; line-height: 1.8 }
nav a { color: inherit; text-decoration: none }
.notice { margin: auto 0 0; color: var(--quiet); font-size: 8.5pt }
@media screen { body { max-width: 190mm; margin: 2em auto; padding: 0 1em; zoom: 1.1 } }
@media print {
  .cover { min-height: 232mm; break-after: page }
  .new-page { break-before: page }
  .new-page > h1, section:first-child > h1 { margin-top: 0 }
}`;

export function stylesheet(footer: string, words: Words): string {
  const margin = `color: #566070; font: 8pt ${SANS}`;
  return `${RULES}
${tones(words).join('\n')}
@page { size: A4; margin: 20mm;
  @bottom-left { content: ${cssString(footer)}; ${margin} }
  @bottom-right { content: ${pageNumber(words)}; ${margin} } }
@page :first { @bottom-left { content: none } @bottom-right { content: none } }
`;
}
