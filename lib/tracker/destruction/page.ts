import { escapeText } from '../../formats/xml/characters.ts';
import { attachmentHeaders } from '../files/download.ts';
import type { Destruction } from './schemas.ts';
import { labelledCounts, recordFacts } from './wording.ts';

const STYLES = `body { font: 11pt/1.5 system-ui, sans-serif; max-width: 42em; margin: 2em auto; padding: 0 1em }
h2 { font-size: 1.15em; margin: 1.4em 0 .4em } table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid #ccc; padding: .2em 0; text-align: left; overflow-wrap: anywhere }
th { width: 12em; font-weight: 600 } ul { padding-left: 1.2em }`;

function table(rows: [string, string][]): string {
  const cells = rows.map(([label, value]) => `<tr><th>${label}</th><td>${escapeText(value)}</td></tr>`);
  return `<table>${cells.join('\n')}</table>`;
}

/** The record as one plain page, to print for the client. */
export function recordPage(record: Destruction): Response {
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Record of destruction · ${escapeText(record.code)}</title>
<style>${STYLES}</style>
</head>
<body>
<h1>Record of destruction</h1>
${table(recordFacts(record))}
<h2>What was destroyed</h2>
<p>Everything in the ${record.kind}, with its earlier versions and whatever had been deleted from it. That included:</p>
${table(labelledCounts(record.counts))}
<h2>What is left</h2>
<ul>${record.left.map((sentence) => `<li>${escapeText(sentence)}</li>`).join('\n')}</ul>
</body>
</html>
`;
  const headers = attachmentHeaders(`destruction-${record.id}.html`, 'text/html; charset=utf-8');
  return new Response(html, { headers });
}
