// What Greenbone's XML and CSV reports share, so that both give the same findings.
import { decodeHTMLStrict } from 'entities/decode';
import { type Severity, severities, severityOf } from '../../../findings/severity.ts';
import type { ReportedPort } from '../../scanner-report.ts';
import { nameDetails } from '../host-details.ts';
import { namesInOutput } from '../output-names.ts';
import type { ResultCollector, ScannerResult } from '../results/collector.ts';
import { evidence, joinParts, referenceItems } from '../results/markdown.ts';
import { locationOf } from '../results/places.ts';
import { writeUp } from '../results/write-up.ts';

export interface OpenvasResult extends Pick<ScannerResult, 'rule' | 'title' | 'seenAt'> {
  vectors?: (string | undefined)[];
  line: number;
  address: string;
  hostname: string | undefined;
  port: ReportedPort | undefined;
  /** NaN if there is none. */
  score: number;
  label: string | undefined;
  output: string | undefined;
  /** The CPE of the product whose detection led to the result. */
  product: string | undefined;
  /** Of an audit's check: `yes` if it passed. */
  compliance: string | undefined;
  text(name: 'summary' | 'insight' | 'affected' | 'impact' | 'solution'): string | undefined;
  references: (string | undefined)[];
}

/** By the score, since many releases have no label above High. */
function readSeverity(score: number, label: string | undefined): Severity | undefined {
  if (score >= 0 && score <= 10) return severityOf(score);
  return label === 'log' ? 'info' : severities.find((severity) => severity === label);
}

/** The CVE scanner quotes a CVE's summary, which has been escaped for XML once or twice too often. */
function unescaped(text: string | undefined): string | undefined {
  return text?.replace(/&(?:amp;){0,3}(#?\w+;)/g, (_, entity) => decodeHTMLStrict(`&${entity}`));
}

export function addOpenvasResult(collector: ResultCollector, given: OpenvasResult): void {
  const { line, rule, title, address, port, seenAt, score } = given;
  const isCve = rule?.startsWith('CVE-');
  const output = isCve ? unescaped(given.output) : given.output;
  const text: OpenvasResult['text'] = isCve ? (name) => unescaped(given.text(name)) : given.text;
  const label = given.label?.toLowerCase();
  if (score < 0 || label === 'false positive' || label === 'error') {
    collector.warnings.add(line, 'skipped a result that is marked as a false positive or a scan error');
    return;
  }
  const details = [...nameDetails(given.hostname), ...namesInOutput(rule, output)];
  collector.addHost(line, { address, port, seenAt, details });

  const affected = text('affected');
  const result = {
    rule,
    title,
    severity: readSeverity(score, label),
    location: locationOf(address, port),
    former: output === given.output ? undefined : { evidence: evidence('Output', given.output) },
    seenAt,
    // Its score names no version.
    cvss: [
      ...(given.vectors ?? []).map((vector) => ({ vector })),
      { score: score <= 10 ? `${score}` : undefined },
    ],
    cwes: given.references.filter((reference) => reference?.startsWith('CWE-')),
    description: writeUp(
      text('summary'),
      text('insight'),
      affected && `Affected:${affected.startsWith('- ') ? '\n\n' : ' '}${affected}`,
    ),
    impact: writeUp(text('impact')),
    evidence: joinParts([evidence('Output', output), evidence('Detected product', given.product)]),
    remediation: writeUp(text('solution')),
    references: referenceItems(given.references.join('\n')),
  };
  const passed = given.compliance?.toLowerCase() === 'yes' || /^Compliant:\s+YES\b/.test(output ?? '');
  if (passed) collector.addNonFinding(result);
  else collector.addResult(line, result);
}
