// The terms of the filter `field`, such as `likelihood=High,due<=2030-01-31`.

export interface Term {
  name: string;
  /** =, <, <=, > or >=. */
  operator: string;
  value: string;
}

/** A value may hold commas, so only one before the next `name=` divides. */
export function splitTerms(filter: string): string[] {
  return filter.split(/,(?=\s*\w+\s*[<>=])/);
}

export function readTerm(text: string): Term | undefined {
  const [, name, operator = '', value = ''] = /^\s*(\w+)\s*([<>]=?|=)(.*)$/s.exec(text) ?? [];
  return name === undefined ? undefined : { name, operator, value };
}
