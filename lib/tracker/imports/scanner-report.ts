import { Refusal } from '../../core/refusal.ts';
import { detached } from '../../formats/text/window.ts';
import type { NameAddress } from '../scope/name-addresses.ts';
import type { Protocol } from '../vocabularies.ts';

/** A scanner's file after parsing, whatever its format. All text is safe to store. */
export interface ScannerReport {
  /** An address may come more than once. */
  hosts: ReportedHost[];
  /** Addresses that were tried and gave no answer. */
  probed?: string[];
  /** When those were tried, at the earliest. RFC 3339. */
  probedAt?: string | undefined;
  /** Names that were found, but not contacted. */
  subdomains?: ReportedSubdomain[];
  /** Hosts that it names, with no sign that they answered. */
  mentioned?: MentionedHost[];
  /** Canonical names that may have the address. If one is excluded the address is not scanned, but the two are not paired as one host. */
  ties?: NameAddress[];
  /** One for each result, before any merging. */
  findings?: ReportedFinding[];
  /** Results such as passed checks. Stored imports may have made findings of them, which their undo must find. */
  nonFindings?: Pick<ReportedFinding, 'rule' | 'location' | 'evidence' | 'former'>[];
  warnings: string[];
}

export interface ReportedHost {
  /** The IP as written, never the MAC. `readReport` makes it canonical. */
  address: string;
  /** The report gives no IP, so `address` is a host name. */
  byName?: boolean;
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
  /** A port scan was run on it, whether or not any port is listed. */
  portsProbed?: boolean;
  /** The ports that would be listed as open if they were. */
  probedPorts?: ProbedPorts[];
  timedOut: boolean;
}

export interface MentionedHost {
  /** A canonical address or name. */
  host: string;
  line: number;
  /** A canonical name that resolves to the address. */
  name?: string;
  /** It is not what the scan was aimed at, so it becomes no asset. */
  thirdParty?: boolean;
}

export interface ProbedPorts {
  protocol: ReportedPort['protocol'];
  /** Such as `22,80-90`. */
  ports: string;
}

export interface ReportedSubdomain {
  name: string;
  line: number;
  /** The services that knew of it. */
  sources: string[];
  address: string | undefined;
}

export interface ReportedDetail {
  kind: 'dns_record' | 'technology' | 'note' | 'url';
  value: string;
  data: Record<string, string | number>;
  /** The canonical host name that it describes, where that is not the host's address. */
  about?: string;
}

export interface ReportedPort {
  port: number;
  protocol: Protocol;
  state: string;
  service: string | undefined;
  /** The service was named from the port number alone. */
  serviceGuessed: boolean;
  /** The service was named from its reply, which says more than a guess and less than a version probe. */
  fromBanner?: boolean;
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
  /** A host, `host:port/protocol` or a URL. */
  location: string;
  /** The same place under the name that the scan was aimed at, where one of the tool's exports has only that. */
  namedLocation?: string | undefined;
  /** All that is about this place. The other texts are about the rule. */
  evidence?: string;
  /** What matched at the place, where a rule can match in several ways: a matcher's name or a parameter. */
  match?: string;
  /** What findings that 0.1.0 stored have in place of these. */
  former?: Partial<Pick<ReportedFinding, 'rule' | 'location' | 'evidence'>>;
  /** RFC 3339. */
  seenAt?: string | undefined;
  /** Only the prefix, or none, if the tool gave a score without metrics. */
  cvssVector?: string;
  cvssScore?: number;
  cwe?: string;
  description?: string;
  impact?: string;
  remediation?: string;
  references?: string[];
}

/** Why a record is left out, thrown by the code that reads one. */
export function unreadable(problem: string): Refusal {
  return new Refusal('invalid', problem);
}

/** A line of a few bytes becomes an object of hundreds, so the size of the file does not bound memory. */
export const MAX_RECORDS = 1_000_000;

export function tooManyRecords(): Refusal {
  return new Refusal('too_large', `The report has more than ${MAX_RECORDS} records; import it in parts`);
}

export const MAX_WARNINGS = 1_000;

/** Gathers a reader's warnings. Past `MAX_WARNINGS` it only counts them. */
export class Warnings {
  readonly #listed: string[] = [];
  readonly #topics = new Set<string>();
  #unlisted = 0;

  add(line: number, message: string): void {
    if (this.#listed.length < MAX_WARNINGS) this.#listed.push(detached(`Line ${line}: ${message}`));
    else this.#unlisted++;
  }

  /** For a warning that would probably repeat on every line. */
  addOnce(topic: string, line: number, message: string): void {
    if (!this.#topics.has(topic)) this.add(line, message);
    this.#topics.add(topic);
  }

  /** Gives what `read` gives. If that refuses, it warns that `what` was skipped. */
  attempt<Value>(line: number, what: string, read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.add(line, `skipped ${what}: ${error.message}`);
      return undefined;
    }
  }

  list(): string[] {
    return this.#unlisted > 0 ? [...this.#listed, `Warnings not listed: ${this.#unlisted}`] : this.#listed;
  }
}
