import { HostFinder, type NamedHost } from './host-names.ts';
import { Reading } from './reading.ts';
import { findSecrets } from './secrets.ts';
import { isWithin, type Span } from './span.ts';

export interface Source {
  source: string;
  form: 'markdown' | 'plain' | 'code';
  /** A person wrote it, and no tool. */
  isWritten: boolean;
}

export interface Analysis {
  reading: Omit<Reading, 'isCode'>;
  secrets: Span[];
  hosts: NamedHost[];
}

/** Reads a text once, for all checks. The result is plain data. */
export function analyse({ source, form, isWritten }: Source, hostFinder = new HostFinder()): Analysis {
  const reading = new Reading(source, form);
  const secrets = findSecrets(reading.text, isWritten, (at) => reading.isCode(at));
  const hosts = hostFinder.find(reading.text).filter(({ start }) => !isWithin(secrets, start));
  return { reading: { ...reading }, secrets, hosts };
}
