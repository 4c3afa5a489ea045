export type Side = 'in_scope' | 'out_of_scope';

/** What the headings so far say of the lines below them. */
export interface Section {
  side: Side;
  doubt?: string;
}

/** Words that take what follows out of what came before. */
export const EXCEPT =
  /\b(?:except(?:ing| for)?|excluding|excl\b\.?|but not|(?:apart|aside) from|instead of|rather than|other than|with the exception of|without|minus)(?![a-z])/i;
export const OUT =
  /\b(?:(?:out(?:side)?|beyond)[ _-]?(?:of[ _-]?)?(?:the )?scope|(?:not|no longer) (?:with)?in[ _-]?(?:the )?scope|not included|oos|de-?scoped|exclu(?:ded?|des|sions?)|exceptions?|off[ -]limits|(?:do not|don't|not to|must not|never) (?:be )?(?:test|scan|touch|attack|includ)\w*|(?:black|block|deny) ?list(?:ed)?)\b/i;
export const IN = /\b(?:(?:with)?in[ _-]?scope|included|inclusions|please (?:test|scan)|to be tested)\b/i;

const CAUTION =
  /\?|[✗✘❌✖⛔🚫]|n't\b|\b(?:no|not|non|n|x|false|out|never|nothing|none|cannot|avoid\w*|skip\w*|ignor\w*|omit\w*|leave|away|off|remov\w*|drop\w*|fragile|forbid\w*|prohibit\w*|restrict\w*|denied|un(?:authori[sz]ed|approved|tested|touched)|disallow\w*|withdr[ae]w\w*|refrain\w*|steer\w*|bar|barred|besides|spare|sensitive|reject\w*|cancel\w*|defer\w*|postpon\w*|exempt\w*|decommission\w*|retired|tb[cd]|pending|maybe|unless|until|only|hold|later|previous\w*|(?:last|next) year|future|were|third|3rd|vendors?|suppliers?|reference|nicht|kein\w*|ausge\w+|ausnahme\w*|hors|sauf|pas|exclu\w*|fuera|niet)\b/iu;
const LIST_WORD =
  /^(?:scope|targets?|lists?|ranges?|networks?|subnets?|cidrs?|ips?|ipv[46]|address(?:es)?|hosts?|hostnames?|names?|(?:sub)?domains?|urls?|apis?|web|(?:web)?sites?|app(?:lication)?s?|servers?|systems?|assets?|infrastructure|external|internal|public|dmz|office|cloud|production|staging|description|label|notes?|comments?|owner|type|value|location|environment|start|end|first|last|from|to|mask|netmask|os|perimeter|portals?|data|cent(?:re|er)s?|penetration|pentest|and|the|our)$/i;

const SENTENCE =
  /\b(?:we|you|they|please|is|are|was|has|have|should|must|would|will|belongs?|owned|keep|stay)\b/i;
const INVITATION =
  /\b(?:(?:can|may|like you to|please) (?:test|scan)|(?:systems|hosts|addresses|ranges) for (?:\S+ ){0,3}(?:pen)?test(?:ing)?|(?:targets?|scope|ranges?|ips|addresses) (?:is|are)(?=(?:\W|and|as follows)*$))\b/i;

/** No list of words holds every way to say no, so a sentence has to say yes. */
export function isOpenSentence(prose: string): boolean {
  return SENTENCE.test(prose) && !INVITATION.test(prose) && !IN.test(prose);
}

export function cautionIn(prose: string): string | undefined {
  return CAUTION.exec(prose)?.[0];
}

/** The section that follows a line without values. Only plain words lead into scope. */
export function sectionAfter(heading: string, current: Section): Section {
  const unclear = {
    side: current.side,
    doubt: `It is not clear what “${heading.slice(0, 60)}” means for this.`,
  };
  const rest = heading.replace(new RegExp(OUT, 'gi'), '');
  if (rest !== heading) return { ...(IN.test(rest) && unclear), side: 'out_of_scope' };
  if (EXCEPT.test(heading)) return current.side === 'in_scope' ? { side: 'out_of_scope' } : unclear;
  const words = heading.match(/\p{L}[\p{L}\d]*/gu) ?? [];
  const isCautious = Boolean(cautionIn(heading));
  if (!isCautious && IN.test(heading)) {
    const isAside = current.side === 'out_of_scope' && words.length > 4 && !heading.endsWith(':');
    return isAside || /\b(else|other|rest|above)\b/i.test(heading) ? { ...unclear } : { side: 'in_scope' };
  }
  if (/^(scope|targets):?$/i.test(heading))
    return current.side === 'in_scope' ? { side: 'in_scope' } : unclear;
  if (/^((kind|best) )?(regards|thanks|thank you|cheers|sincerely)\W*$/i.test(heading))
    return { side: current.side, doubt: 'This seems to be part of a signature.' };
  if (current.side === 'out_of_scope' || words.length === 0) return current;
  if (isCautious) return unclear;
  const isListWord = (word: string): boolean => LIST_WORD.test(word);
  const isPlain = words.length > 4 ? words.some((word) => /^(scope|targets?|list)$/i.test(word)) : false;
  return isPlain ||
    INVITATION.test(heading) ||
    words.every(isListWord) ||
    /^(hi|hello|dear|here (is|are))\b/i.test(heading)
    ? current
    : unclear;
}
