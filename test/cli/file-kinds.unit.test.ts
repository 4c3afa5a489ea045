import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { requireFittingEnding } from '../../cli/tracker/file-kinds.ts';
import { zipOf } from '../tracker/reports/word-files.ts';

test.each([
  [
    'an Excel workbook',
    zipOf({ 'xl/workbook.xml': '' }),
    'a.XLSX',
    ['csv', 'tsv', 'xls', 'ods', 'docx', 'txt'],
  ],
  ['a Word document', zipOf({ 'word/document.xml': '' }), 'a.docx', ['pdf', 'doc', 'rtf', 'html']],
  ['a zip archive', zipOf({ 'in/word/document.xml': '' }), 'a.zip', ['docx', 'nessus', 'tgz']],
  ['compressed with gzip', gzipSync('<a/>'), 'a.xml.gz', ['xml']],
  ['a PDF', Buffer.from('%PDF-1.7'), 'a.pdf', ['docx']],
  ['a PNG image', Buffer.from('\x89PNG\r\n', 'latin1'), 'a.png', ['jpg']],
  ['HTML', Buffer.from('<!DOCTYPE html>'), 'a.htm', ['docx', 'pdf']],
  ['XML', Buffer.from('\uFEFF<?xml?>', 'utf16le'), 'a.nessus', ['json', 'csv']],
  ['JSON', Buffer.from('{"a":1}\n'), 'a.jsonl', ['xml']],
  ['CSV', Buffer.from('a;b\n1;2'), 'a.csv', ['xlsx', 'tsv']],
  ['of another kind', Buffer.from('[INF] Started\na, b'), 'a.log', ['csv', 'xlsx', 'png']],
])('what is %s is saved only under an ending that promises nothing else', (kind, bytes, fitting, wrong) => {
  const headers = new Headers({ 'Content-Disposition': 'attachment; filename="stored.gif"' });
  for (const name of [fitting, 'no-ending', 'a.bak', 'as-stored.gif'])
    expect(() => requireFittingEnding(name, bytes, headers)).not.toThrow();
  for (const ending of wrong)
    expect(() => requireFittingEnding(`a.${ending}`, bytes, headers)).toThrow(
      `is ${kind}, and not .${ending}`,
    );
});
