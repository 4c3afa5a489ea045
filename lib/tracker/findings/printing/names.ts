// Which names of fields, parameters and headers say that their value is a secret.

const SECRET_ENDING = new RegExp(
  `(?:${[
    'pass(?:word|wd|phrase|code|wort)s?(?:hash|confirm|confirmation|repeat|again|new|old)?',
    'pwd|secret|token|credentials?|jwt|csrf|xsrf|communitystring|samlresponse',
    'sess(?:ion)?(?:id|key)?',
    '(?:api|access|secret|private|auth|subscription|account|functions|encryption|app|master)key',
    '(?:amz|goog|oauth)signature',
  ].join('|')})\\d?$`,
);
/** These are parts of other words too, so they count only as words of their own. */
const SECRET_WORD = /(?:^|_)(?:(?:pass|pw|otp|community)\d?$|(?:password|passwd|pwd)_)|^cfid$/;
/** A setting about a secret, or a statement about it. */
const NO_SECRET_NAME = new RegExp(
  `^(?:access_control|is|has|show|use|allow|with)_|_(?:${[
    'policy|complexity|len|length|size|age|history|strength|min|max|count|type|hint|error|message|label',
    'field|form|input|file|path|url|link|page|reset|authentication|required|enabled|expir[a-z]+|set|changed?',
  ].join('|')})$`,
);
const SHELL_VARIABLE = /^(?:(?:OLD)?PWD|PASS)$/;
/** `Auth=RSA` and `SID=orcl` are no secrets. */
const DOUBTFUL_WORD = /(?:^|_)(?:auth|sid|sig|signature|key|code|ticket)$/;

/** `if_random` is for a name that other values have too. */
export function secrecyOf(written: string): 'always' | 'if_random' | undefined {
  const name = written.replaceAll('\\', '');
  if (name.length > 100 || SHELL_VARIABLE.test(name)) return undefined;
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])|-/g, '_')
    .replace(/_+$/, '')
    .toLowerCase();
  if (NO_SECRET_NAME.test(words)) return undefined;
  const letters = words.replaceAll('_', '');
  if (SECRET_ENDING.test(letters) || SECRET_WORD.test(words) || letters.startsWith('aspsessionid'))
    return 'always';
  return DOUBTFUL_WORD.test(words) ? 'if_random' : undefined;
}
