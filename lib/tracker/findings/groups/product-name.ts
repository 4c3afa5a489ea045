export interface ProductName {
  /** As written. */
  name: string;
  /** The name's words in lower case, without a maker that tools may leave out. */
  words: string[];
  /** The title says that a version of it is out of date, so the name is surely a product's. */
  outdated: boolean;
  /** A version follows the name, so the name is whole. */
  versioned: boolean;
}

const MAX_NAME_WORDS = 6;

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Titles that start with these are about a protocol or a setting. */
const NOT_PRODUCTS =
  setOf(`http https ssl tls web website service services server ssh ftp smb smtp snmp dns ntp
  nfs rpc rdp ldap tcp udp ip icmp telnet imap pop3 cgi os operating application software host network
  terminal cookie weak deprecated missing insecure anonymous default possible potential vulnerable the a an`);

/** Makers of many products, whose names alone say nothing. */
const MAKERS = setOf(`apache microsoft oracle ibm cisco adobe mozilla google vmware hp hpe dell isc atlassian
  citrix apple sap eclipse fortinet juniper f5 jetbrains manageengine zoho sun`);

/** The words with which a title goes on from the product to what is wrong with it. */
const AFTER_NAME =
  setOf(`multiple vulnerability vulnerabilities unsupported end eol seol outdated obsolete security
  version versions before prior through detection remote local arbitrary unauthenticated authenticated
  authentication xss csrf ssrf xxe rce lfi dos sqli cross stored reflected denial buffer heap stack integer
  memory code command information privilege directory path user username backdoor unspecified critical
  and or in on of for with via is`);

const NAME_WORD = /^[a-z.][a-z\d.+!-]*$/i;
const VERSION = /^(?:[<>]|v?\d+(?:[. ]|$))/i;
const BOUND = /<=? ?v?\d|\b(?:before|prior to) v?\d+\.\d/i;
const OUTDATED =
  /^(?:multiple (?:\S+ ){0,4}vulnerabilities|unsupported|end.of.life|s?eol|outdated|obsolete|security updates?)\b/i;
/** A bulletin's number, which comes before the product. */
const BULLETIN = /^(?:(?:KB\d+|MS\d\d-\d+|CVE-[\d-]+):? )?(security updates? for )?/i;
/** Apache's web server goes by its maker's name alone. */
const HTTPD = /^apache(?: (?:http(?: web)? server|web server|httpd)\b|(?= (?:[<\d]|mod_|multiple )))/i;
/** `Ubuntu 22.04 : curl vulnerabilities` is about one package. */
const PACKAGE = /^([a-z]+) [^:<\d]*\d[^:<]* : (.+)/i;

function leadingName(tokens: string[]): string[] {
  const end = tokens.findIndex((token, at) => {
    const word = token.toLowerCase();
    if (!NAME_WORD.test(word) || VERSION.test(word) || /^(?:cve-|cross-|end-of|use-after)/.test(word))
      return true;
    return AFTER_NAME.has(word) || tokens[at + 1]?.toLowerCase() === 'injection';
  });
  return end < 0 ? tokens : tokens.slice(0, end);
}

/** The product that a title starts with, as far as its wording shows. It may hold words too many. */
export function productName(title: string): ProductName | undefined {
  const [bulletin = '', isUpdate] = BULLETIN.exec(title) ?? [];
  const text = title.slice(bulletin.length).replace(HTTPD, 'Apache httpd');
  const [, system, rest = text] = PACKAGE.exec(text) ?? [];
  const tokens = rest.replace(/</g, ' <').trim().split(/\s+/);
  const written = leadingName(tokens);
  const words = written.map((word) => word.toLowerCase());
  const after = tokens.slice(written.length).join(' ');
  if (words.length > MAX_NAME_WORDS || NOT_PRODUCTS.has(words[0] ?? '')) return undefined;
  const maker = MAKERS.has(words[0] ?? '') ? words.shift() : undefined;
  if (words.length === 0) return undefined;
  // Oracle HTTP Server is not IBM HTTP Server.
  if (maker && NOT_PRODUCTS.has(words[0] ?? '')) words[0] = `${maker} ${words[0]}`;
  if (system) {
    const name = `${system} ${written.join(' ')}`;
    return { name, words: [name.toLowerCase()], outdated: true, versioned: true };
  }
  const versioned = VERSION.test(after.replace(/^(?:versions? )?(?:before |prior to )?/i, ''));
  const outdated =
    Boolean(isUpdate) ||
    OUTDATED.test(after.replace(/^(?:v?\d\S* )+/i, '')) ||
    (versioned && BOUND.test(after));
  return { name: written.join(' '), words, outdated, versioned };
}
