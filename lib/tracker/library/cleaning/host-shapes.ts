// Tells a host name that nobody recorded from a file's name or a piece of code.
import { parse } from 'tldts';
import { isOrdinary } from './ordinary-words.ts';

function anyOf(words: string): RegExp {
  return new RegExp(`^(?:${words.split(/\s+/).join('|')})$`);
}

const INTERNAL = anyOf(
  'local internal corp lan intranet intra localdomain loc dmz test priv private home prod lab svc',
);
/** Endings of domains that are far more often those of files. */
const FILE = anyOf(
  'py sh pl pm rs md so ps cc ml mk am ac in tf sc cr do zip mov java pub cab run svc properties',
);
/** Endings of domains that are far more often properties. */
const PROPERTY = anyOf(
  `id name data open search top link show call click host email style target map read save select next now new page
  play post review video menu date day total store stream security services support help events channel contact group
  global final free fail like live is to as at no me build config download family author auto box center compare
  storage secure audio comment off one plus report rest bar foo dot zero private home prod lab`,
);
const SURE = anyOf('com org gov edu');
/** What begins a path of packages, properties or settings. */
const CODE_ROOT = anyOf(
  `com org java javax jdk sun android system document window navigator location this self process os sys req res
  request response console env spring django urllib`,
);
const CODE_OBJECT = anyOf(
  'asp ado vb dot socket rc settings config threading log logger logging user object math app web module e err',
);
const HOST_LABEL = anyOf(String.raw`www\d* mail smtp vpn api portal intranet sso staging ns\d mx\d* corp`);
const HOST_LEAD =
  /\b(?:host|hostname|server|domain|origin|ping|nslookup|dig|nmap|ssh|cn|dns)[\s:=*`"']{1,4}$/i;
const WEB_PORT = /^:(?:80|443|8080|8443)\b/;
/** A name that goes on, as in "example.com.pem" and "example.com-backup". */
const INNER_ENDING =
  /^.+?\.(?:(?:com|net|org|gov|edu|corp|lan|co\.uk)(?=[._-])|(?:local|internal|[a-z]{2})(?=[_-]))/;

/** Such as "dc01" and "ip-10-1-2-3". */
export function isMachineName(label: string): boolean {
  return /^[a-z][a-z\d_-]+\d[a-z]?$/.test(label) && !isOrdinary(label);
}

export function hasDomainEnding(name: string): boolean {
  return (
    name.includes('.') &&
    (Boolean(parse(name).isIcann) || INTERNAL.test(name.slice(name.lastIndexOf('.') + 1)))
  );
}

export interface Surroundings {
  before: string;
  written: string;
  after: string;
}

function endsLikeHost(name: string, { before, written, after }: Surroundings): boolean {
  if (!hasDomainEnding(name)) return false;
  const labels = name.split('.');
  const [first = '', ending = ''] = [labels[0], labels.at(-1)];
  if (SURE.test(ending)) return name !== 'command.com';
  if (CODE_ROOT.test(first) || (labels.length === 2 && CODE_OBJECT.test(first)) || /^\((?!s\))/.test(after))
    return false;
  if (parse(name).publicSuffix?.includes('.') || WEB_PORT.test(after)) return true;
  const hasHostLabel = labels.length > 2 && (HOST_LABEL.test(first) || isMachineName(first));
  if (FILE.test(ending)) return hasHostLabel || (HOST_LEAD.test(before) && !/server\W+$/i.test(before));
  if (PROPERTY.test(ending))
    return hasHostLabel || HOST_LEAD.test(before) || (INTERNAL.test(ending) && labels.length > 2);
  // A class, or a sentence that lacks the space after its full stop.
  const isCapitalised = /\.[A-Z][a-z]+$/.test(written) && !INTERNAL.test(ending) && ending !== 'net';
  return hasHostLabel || !isCapitalised;
}

/** The host name that a word is or begins with, if any. */
export function hostNameIn(name: string, around: Surroundings): string | undefined {
  if (endsLikeHost(name, around)) return name;
  const inner = INNER_ENDING.exec(name)?.[0];
  return inner && endsLikeHost(inner, around) ? inner : undefined;
}
