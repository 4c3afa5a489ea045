/** What a reader makes of a scanner's file, whatever its format. All text is fit to store. */
export interface Report {
  /** An address may come more than once. */
  hosts: ReportedHost[];
  /** One for each result, before any merging. */
  findings?: ReportedFinding[];
  warnings: string[];
}

export interface ReportedHost {
  /** The IP as written, never the MAC. The writer makes it canonical. */
  address: string;
  /** Where it is in the file, for warnings. */
  line: number;
  /** There is evidence that it is up, which a scanner's assumption is not. */
  reachable: boolean;
  /** RFC 3339. */
  seenAt: string | undefined;
  /** The names that the scan was aimed at. */
  targetNames: string[];
  details: ReportedDetail[];
  /** Every listed port, whatever its state. */
  ports: ReportedPort[];
  timedOut: boolean;
}

export interface ReportedDetail {
  kind: 'dns_record' | 'technology' | 'note';
  value: string;
  data: Record<string, string>;
}

export interface ReportedPort {
  port: number;
  protocol: 'tcp' | 'udp' | 'sctp' | 'ip';
  state: string;
  service: string | undefined;
  /** The service was named from the port number alone. */
  serviceGuessed: boolean;
  product: string | undefined;
  version: string | undefined;
  extraInfo: string | undefined;
  /** Output by script name. */
  scripts: Record<string, string>;
}

export interface ReportedFinding {
  /** The tool's own id for the check. Results with the same one become one finding. */
  rule: string;
  title: string;
  severity: 'info' | 'low' | 'medium' | 'high' | 'critical';
  /** Hosts, `host:port/protocol` or URLs. */
  locations: string[];
  cvssVector?: string;
  cwe?: string;
  description?: string;
  impact?: string;
  reproduction?: string;
  remediation?: string;
  references?: string[];
}

export const MAX_WARNINGS = 1_000;

/** Gathers a reader's warnings. Past `MAX_WARNINGS` it only counts them. */
export class Warnings {
  readonly #listed: string[] = [];
  #unlisted = 0;

  add(line: number, message: string): void {
    if (this.#listed.length < MAX_WARNINGS) this.#listed.push(`Line ${line}: ${message}`);
    else this.#unlisted++;
  }

  list(): string[] {
    return this.#unlisted > 0 ? [...this.#listed, `Warnings not listed: ${this.#unlisted}`] : this.#listed;
  }
}
