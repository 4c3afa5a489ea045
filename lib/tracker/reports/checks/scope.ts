import { followsVersionWord } from '../text/addresses.ts';
import type { NamedHost } from '../text/host-names.ts';
import { isPublicSite } from '../text/public-sites.ts';
import { isWithin } from '../text/span.ts';
import { Mentions, type Pause, type TextCheck } from './mentions.ts';
import { domainOf, type OwnHosts, reachOf } from './own-hosts.ts';
import type { Passage } from './passages.ts';

/** What write-ups and payloads use for a host that does not matter. */
const STAND_IN =
  /(?:^|\.)(?:example\.(?:com|net|org)|burpcollaborator\.net|oastify\.com|oast\.\w+|interact\.sh)$|attacker|evil|malicious|victim|(?:^|\.)(?:your|my|some|target)[\w-]*\.\w+$/;
/** Most other endings are also those of files or properties, such as setup.py and document.domain. */
const SURE_ENDING =
  /\.(?:com|net|org|gov|edu|local|internal|corp|lan|(?:co|org|gov|ac|com)\.\w\w|de|fr|nl|eu|uk|ch)$/;
/** Such as "Apache 2.4.1.2" and "before 9.0.0.1". */
const LIKE_A_VERSION = /^(?:\d|1[1-9]|10(?=\.\d\.\d\.\d$))\./;

/** Whether a host that the engagement does not know is meant as a target, and not cited or made up. */
function isMeantAsTarget({ reading }: Passage, { host, url, start, end }: NamedHost, own: OwnHosts): boolean {
  const [before, after] = [
    reading.text.slice(Math.max(0, start - 20), start),
    reading.text.slice(end, end + 4),
  ];
  if (host.address !== null) {
    if (reachOf(host) === 'local' || /^\/\d\d?\b(?!\/)/.test(after) || followsVersionWord(before))
      return false;
    return (
      Boolean(url) ||
      /^:\d/.test(after) ||
      !LIKE_A_VERSION.test(host.value) ||
      /\b(?:hosts?|address|ip|on|at) $/i.test(before)
    );
  }
  const domain = domainOf(host.value) ?? '';
  if (before.endsWith('@') || isPublicSite(domain)) return false;
  if (own.domains.has(domain)) return domain !== host.value;
  const isCited = isWithin(reading.links, start);
  // Capitals make it a product, as in ASP.NET.
  const isProduct =
    reading.text.slice(start, end) !== host.value || /^(?:java|system|asp)\./.test(host.value);
  return !isCited && !isProduct && SURE_ENDING.test(host.value) && !STAND_IN.test(host.value);
}

function problemWith(passage: Passage, named: NamedHost, own: OwnHosts): string | undefined {
  const { role, reading } = passage;
  const scope = own.scopeOf(named);
  if (scope === 'out_of_scope') return 'is out of scope';
  if (scope === 'in_scope' || !own.isDeclared || role === 'evidence' || role === 'advice') return undefined;
  // In a location, only what comes first is its host. The rest is a path or a payload.
  const isTarget =
    role === 'location'
      ? /^(?:[a-z][\w+.-]*:\/\/)?\[?$/i.test(reading.text.slice(0, Math.min(named.start, 30)))
      : own.known.has(named.host.value) || isMeantAsTarget(passage, named, own);
  return isTarget ? 'is not in scope: nobody has decided on it' : undefined;
}

/** One problem for each host. The description and the scope's own lists may name what is excluded. */
export function scopeCheck(own: OwnHosts, pause: Pause): TextCheck {
  const mentions = new Mentions('out_of_scope');
  return {
    async read(passage) {
      const { role, hosts } = passage;
      if (role === 'inventory' || role === 'terms') return;
      for (const named of hosts) {
        const problem = problemWith(passage, named, own);
        const message = `${named.host.value} ${problem}`;
        if (problem) mentions.add(message, message, passage, named);
        await pause();
      }
    },
    problems: () => mentions.problems(),
  };
}
