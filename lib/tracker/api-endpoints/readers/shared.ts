import { Refusal } from '../../../core/refusal.ts';
import { asText } from '../../../formats/json/object.ts';
import { splitQuery } from '../target.ts';

/** References and variables can make a small document huge. Counted in characters, roughly. */
const MAX_EXPANDED_LENGTH = 64_000_000;
const STEP_COST = 32;
const MAX_WARNINGS = 50;

export interface Pair {
  name: string;
  value?: string;
}

/** An endpoint as a document gives it, not yet checked. */
export interface Draft {
  method: string;
  path: string;
  base_path?: string;
  summary?: string;
  parameters: (Pair & { in: string; type?: string; required?: boolean; description?: string })[];
  headers: Pair[];
  request_body?: string;
  content_type?: string;
  auth?: string;
  source_url?: string;
}

/** The warnings and the cost of reading one document. */
export class ReadingState {
  readonly warnings = new Set<string>();
  private spent = 0;

  warn(message: string): void {
    this.warnings.add(this.warnings.size < MAX_WARNINGS ? message : 'Further warnings were left out');
  }

  /** Counts one step, and the text that it produces, against the limit on expansion. */
  spend(length = 0): void {
    this.spent += STEP_COST + length;
    if (this.spent > MAX_EXPANDED_LENGTH) {
      throw new Refusal('too_large', `document expands to more than ${MAX_EXPANDED_LENGTH} characters`);
    }
  }
}

/** Splits a URL as written: `URL` would resolve dot segments and encode braces. */
export function splitUrl(url: string): { authority: string; path: string; parameters: Draft['parameters'] } {
  const [, authority = '', rest = ''] = /^(?:[^/?#:]*:?\/\/)?([^/?#]*)([^#]*)/.exec(url.trim()) ?? [];
  const [path, query] = splitQuery(rest);
  const parameters = [...new URLSearchParams(query)].map(([name, value]) => ({ name, in: 'query', value }));
  return { authority, path: path || '/', parameters };
}

/** Reads a recorded request's headers, and drops those that apply only to its connection. */
export function sortHeaders(recorded: Pair[]): Pick<Draft, 'headers' | 'content_type' | 'auth'> {
  const valueFor = (wanted: string): string | undefined =>
    recorded.find(({ name }) => name.toLowerCase() === wanted)?.value;
  const connectionHeader =
    /^(:.*|host|connection|proxy-.*|keep-alive|te|transfer-encoding|expect|accept-encoding|content-(length|type))$/i;
  return {
    headers: recorded.filter(({ name }) => !connectionHeader.test(name)),
    content_type: valueFor('content-type'),
    auth: /^([a-z]{1,20}) /i.exec(valueFor('authorization') ?? '')?.[1]?.toLowerCase(),
  };
}

const BOUNDARY = 'parapet-form-boundary';

export function isFormType(mediaType: string): boolean {
  return /^(application\/x-www-form-urlencoded|multipart\/form-data)/i.test(mediaType);
}

/** The body that a form with these fields would send. */
export function formBody(mediaType: string, fields: Pair[]): Pick<Draft, 'request_body' | 'content_type'> {
  if (!/^multipart\//i.test(mediaType)) {
    const pairs = fields.map(({ name, value = '' }) => [name, value]);
    return {
      request_body: String(new URLSearchParams(pairs)),
      content_type: 'application/x-www-form-urlencoded',
    };
  }
  const parts = fields.map(({ name, value = '' }) => {
    const escaped = name.replace(/["\r\n]/g, encodeURIComponent);
    return `--${BOUNDARY}\r\nContent-Disposition: form-data; name="${escaped}"\r\n\r\n${value}\r\n`;
  });
  return {
    request_body: `${parts.join('')}--${BOUNDARY}--\r\n`,
    content_type: `multipart/form-data; boundary=${BOUNDARY}`,
  };
}

/** An example as a parameter's or a field's value. */
export function exampleText(example: unknown): string | undefined {
  if (example === undefined || example === null) return undefined;
  return asText(Array.isArray(example) ? example[0] : example) ?? JSON.stringify(example);
}
