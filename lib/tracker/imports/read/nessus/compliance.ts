// One plugin runs all the checks of a compliance audit, and reports those that passed too.

export interface ComplianceCheck {
  name: string | undefined;
  /** Such as `PASSED`, `FAILED` or `WARNING`. */
  outcome: string | undefined;
  rationale?: string | undefined;
  solution?: string | undefined;
  links?: string | undefined;
  controls?: string | undefined;
  expected?: string | undefined;
  actual?: string | undefined;
}

const HEADLINE = /^"?(.{1,2000}?)"? ?: \[(PASSED|FAILED|WARNING|ERROR|SKIPPED|INFO)\]/;
const HEADING = /^(Solution|See Also|Reference(?:\(s\))?|(?:Policy|Actual|Remote) Value) ?:/im;

/** Reads a description such as `"Name" : [FAILED]`, with its sections. A CSV has no other data on the check. */
export function checkIn(description = ''): ComplianceCheck | undefined {
  const [headline, name, outcome] = HEADLINE.exec(description) ?? [];
  if (!headline) return undefined;
  const [rationale, ...parts] = description.slice(headline.length).split(HEADING);
  const section = (heading: RegExp): string | undefined => {
    const at = parts.findIndex((part, index) => index % 2 === 0 && heading.test(part));
    return at < 0 ? undefined : parts[at + 1]?.trim();
  };
  return {
    name,
    outcome,
    rationale: rationale?.trim(),
    solution: section(/solution/i),
    links: section(/see also/i),
    controls: section(/reference/i),
    expected: section(/policy/i),
    actual: section(/actual|remote/i),
  };
}
