import { Refusal } from '../../core/refusal.ts';
import { keysInPath } from '../../upstream/credentials.ts';

const MASK = '***';
/** An allowlist, since a key may go by any name. */
const HARMLESS = /^(match(\[|%5B)[^=]*|added_after|limit|format|type|version|ref|raw|download)(=|$)/i;

function masked(parameter: string): string {
  if (parameter === '' || HARMLESS.test(parameter)) return parameter;
  // Without a value, or with base64's padding alone, the name itself may be the key.
  return /^[^=]+=[^=]/.test(parameter) ? parameter.replace(/=.*/, `=${MASK}`) : MASK;
}

function parametersOf({ search }: URL): string[] {
  return search.slice(1).split('&');
}

/** A stored URL without the parts of its path and query that may be secret. */
export function shownUrl(stored: string): string {
  const url = new URL(stored);
  url.pathname = keysInPath(url).reduce((path, key) => path.replace(key, MASK), url.pathname);
  url.search = parametersOf(url).map(masked).join('&');
  return url.href;
}

function refuseMask(): never {
  throw new Refusal('invalid', `url has ${MASK} in place of a value; give the value itself`);
}

/** Puts the hidden values back into a URL that was edited as shown. They never go to another origin. */
export function unmask(url: URL, old: URL | undefined): void {
  const [keys, hidden] = old?.origin === url.origin ? [keysInPath(old), parametersOf(old)] : [[], []];
  url.pathname = url.pathname.replaceAll(MASK, () => keys.shift() ?? refuseMask());
  url.search = parametersOf(url)
    .map((parameter) => {
      if (parameter !== MASK && !parameter.endsWith(`=${MASK}`)) return parameter;
      const at = hidden.findIndex((each) => masked(each) === parameter);
      return at < 0 ? refuseMask() : hidden.splice(at, 1)[0];
    })
    .join('&');
}
