// Describes a file that no reader recognises, and says what to send instead.
import { bytesToHex } from '@noble/hashes/utils.js';
import { quote } from '../../../core/refusal.ts';
import { rootName } from './results/xml.ts';

const EXPORTS = {
  Burp: 'In Burp, select the issues, choose "Report selected issues" and export XML',
  Nessus: 'From Nessus, export .nessus or CSV',
  ZAP: 'From ZAP, generate the traditional XML or JSON report',
  OpenVAS: 'From OpenVAS, download the report as XML or CSV Results',
  nuclei: 'Run nuclei with -jsonl',
  nmap: 'Run nmap with -oX and import that file',
};
type Tool = keyof typeof EXPORTS;

const TOOL_PATTERNS: [Tool, RegExp][] = [
  ['Burp', /burp ?suite|burp scanner|portswigger/i],
  ['Nessus', /nessus|tenable/i],
  ['ZAP', /\bZAP\b/],
  ['OpenVAS', /openvas|greenbone/i],
  ['nuclei', /\bnuclei\b/i],
  ['nmap', /\bnmap\b/i],
];

/** By their first bytes, in hex. */
const BINARY_FILES: [RegExp, string][] = [
  [/^255044462d/, 'a PDF'],
  [/^89504e47/, 'a PNG image'],
  [/^ffd8ff/, 'a JPEG image'],
  [/^474946383[79]61/, 'a GIF image'],
  [/^52494646.{8}57454250/, 'a WebP image'],
  [/^(?:49492a00|4d4d002a|424d.{8}00000000|0000.{4}66747970(?:6865|6176|6d69))/, 'an image'],
  [/^d0cf11e0/, 'an office document'],
  [/^53514c69746520666f726d6174/, 'a database'],
  [/^(?:d4c3b2a1|a1b2c3d4|0a0d0d0a)/, 'a packet capture'],
];
/** gzip, zip, bzip2, xz, zstd, 7z and RAR. */
const COMPRESSED = /^(1f8b|504b0304|425a683|fd377a58|28b52ffd|377abcaf|526172211a)/;
/** `ustar`, as POSIX and GNU end it. */
const TAR = /^7573746172(?:00|202000)/;

export const NMAP_TEXT = /^(# Nmap |Starting Nmap |Nmap scan report for |Host: .*\t(Status|Ports): )/m;

export function exportAdvice(tool?: Tool): string {
  if (tool) return EXPORTS[tool];
  return "Export the scanner's own data instead: .nessus or CSV from Nessus, XML from Burp, XML or JSON from ZAP, XML or CSV from OpenVAS, -jsonl from nuclei, -oX from nmap";
}

export function describeBinary(bytes: Uint8Array): string | undefined {
  const start = bytesToHex(bytes.subarray(0, 16));
  if (COMPRESSED.test(start))
    return 'The report is compressed; unpack it and import the file inside, which may be gzipped or zipped once';
  if (bytesToHex(bytes.subarray(257, 265)).match(TAR))
    return 'This is a tar archive; unpack it and import each report inside';
  const [, kind] = BINARY_FILES.find(([signature]) => signature.test(start)) ?? [];
  return kind && `This is ${kind}, which cannot be imported but can be kept under Files. ${exportAdvice()}`;
}

function describeMarkup(head: string, root: string, tool: Tool | undefined): string {
  if (root === 'items' && head.includes('burpVersion'))
    return `This is Burp's export of requests and responses ("Save items"), which has no issues. ${EXPORTS.Burp}`;
  if (root.startsWith('testsuite'))
    return `This is a JUnit report, such as Burp's Dastardly writes. ${EXPORTS.Burp}`;
  if (root === 'NessusClientData') return `This is version 1 of the .nessus format. ${EXPORTS.Nessus}`;
  if (root === 'svg') return `This is an SVG image. ${exportAdvice()}`;
  if (/^(?:html|head|body)$/i.test(root))
    return `This is ${tool ? `${tool}'s HTML report` : 'an HTML page'}. ${exportAdvice(tool)}`;
  return `This is XML with the root element ${quote(root)}. ${exportAdvice()}`;
}

function describeJson(head: string, tool: Tool | undefined): string {
  if (/"(?:issue_events|scan_metrics|issue_type|type_index)"\s*:/.test(head))
    return `This is JSON from Burp's REST or GraphQL API. ${EXPORTS.Burp}`;
  if (/sarif/i.test(head) && /"runs"\s*:/.test(head)) return `This is a SARIF report. ${exportAdvice(tool)}`;
  if (/"(?:openapi|swagger|_postman_id)"\s*:|^\{\s*"log"\s*:/.test(head))
    return "This is an OpenAPI, Postman or HAR file. Import it into an asset's API endpoints";
  return `This is JSON, but no known tool's. ${exportAdvice()}`;
}

/** `head` is the start of a text that no reader recognises. */
export function describeText(head: string): string {
  if (NMAP_TEXT.test(head) && !head.startsWith('# Masscan'))
    return "This is nmap's text or grepable output; run nmap with -oX and import that file";
  const [tool] = TOOL_PATTERNS.find(([, words]) => words.test(head)) ?? [];
  const start = head.trimStart();
  const root = rootName(start);
  if (root) return describeMarkup(start, root, tool);
  if (/^(?:\{|\[\s*[{["])/.test(start)) return describeJson(start, tool);
  if (/^\[[\w:.-]+\] \[\w+\] \[\w+\] /m.test(head)) return `This is nuclei's text output. ${EXPORTS.nuclei}`;
  if (head.includes('\0'))
    return `This is a binary file, such as a tool's project or database. ${exportAdvice()}`;
  if (/^(?:[^\n,;\t.]*[,;\t]){2}/.test(start))
    return 'Of CSV files, those of Nessus (with the columns Plugin ID and Host) and OpenVAS (IP and NVT OID) are read';
  if (/^(?:[\w*-]+\.[\w.-]+|\S+:\d+)(?:,\S*| \[.*)?\r?$/m.test(head.slice(0, 2000)))
    return 'A bare list needs format: subfinder for names, naabu for host:port lines';
  return exportAdvice(tool);
}
