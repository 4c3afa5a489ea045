import { Refusal } from '../../core/refusal.ts';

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

/** A stored URL without the query values that may be secret. */
export function shownUrl(stored: string): string {
  const url = new URL(stored);
  url.search = parametersOf(url).map(masked).join('&');
  return url.href;
}

/** Puts the hidden values back into a URL that was edited as shown. They never go to another origin. */
export function unmask(url: URL, old: URL | undefined): void {
  const hidden = old?.origin === url.origin ? parametersOf(old) : [];
  url.search = parametersOf(url)
    .map((parameter) => {
      if (parameter !== MASK && !parameter.endsWith(`=${MASK}`)) return parameter;
      const at = hidden.findIndex((each) => masked(each) === parameter);
      if (at < 0) throw new Refusal('invalid', `url has ${MASK} in place of a value; give the value itself`);
      return hidden.splice(at, 1)[0];
    })
    .join('&');
}
