// The API words its refusals for programs. This words them for the person at the screen.
import { ApiError, ConnectionError } from '../../../client/http.ts';
import { labelOf } from '../../../formats/text/words.ts';
import { formatBytes } from './format.ts';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
/** `ends_on`, unless it is part of a file name, an address or the like. */
const FIELD_NAME = String.raw`(?<![^\s(])[a-z]+(?:_[a-z]+)+(?=[,;:)]?(?:\s|$))`;
/** The field that a problem begins with, such as `ports[0]` or `items[2].value`. */
const SUBJECT = /^([a-z_]+)(?:\[\d+\]|\.[a-z_]+)*:? (?=\S)/;

function inPlainWords(
  message: string,
  labelFor: (name: string) => string | undefined = () => undefined,
): string {
  const size = String.raw`(\d{4,}) bytes(?: \([\w.]+\))?`;
  return message.replace(new RegExp(`${QUOTED}|${size}|${FIELD_NAME}`, 'g'), (found, bytes) => {
    // What is quoted is the user's own text.
    if (found.startsWith('"')) return found;
    return bytes ? formatBytes(Number(bytes)) : (labelFor(found) ?? found.replaceAll('_', ' '));
  });
}

export function describeFailure(error: unknown): string {
  if (error instanceof ConnectionError)
    return 'The server could not be reached, or its answer was lost. Check the connection, then try again.';
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : String(error);
  if (/no such endpoint|Nothing is served/.test(error.message))
    return 'The request could not be reached: the server lacks an endpoint that this page needs. It may be older than the panel, or run without this service.';
  return inPlainWords(
    error.message.replace(/^([a-z_]+)(?:\[\d+\])?(?= (?:must|is required))/, (_, name) => labelOf(name)),
  );
}

export interface FormProblems {
  /** By the id of the control that each is about. */
  byControl: Map<string, string>;
  /** What belongs to no one field. */
  general: unknown;
}

/** A control stands for the API's field if it has that `name`, or the same words as its label. */
export function problemsIn(form: HTMLFormElement | null, error: unknown): FormProblems {
  const byControl = new Map<string, string>();
  if (!form || !(error instanceof ApiError)) return { byControl, general: error };
  const controls = [...form.querySelectorAll<Control>('.field :is(input, select, textarea)[id]')];
  const labelOn = (control?: Control): string | undefined => control?.labels?.[0]?.textContent ?? undefined;
  const controlFor = (name: string): Control | undefined =>
    controls.find((each) => each.name === name || labelOn(each)?.toLowerCase() === name.replaceAll('_', ' '));

  const others: string[] = [];
  for (const problem of error.message.split(/; (?=[a-z_]+(?:\[\d+\]|\.[a-z_]+)* (?:must|is) )/)) {
    const [subject = '', name = ''] = SUBJECT.exec(problem) ?? [];
    const control = controlFor(name);
    if (!control) others.push(problem);
    else if (!byControl.has(control.id)) {
      const rule = inPlainWords(problem.slice(subject.length), (other) => labelOn(controlFor(other)));
      byControl.set(control.id, `${labelOn(control)}${subject.endsWith(': ') ? ':' : ''} ${rule}`);
    }
  }
  return { byControl, general: others.length > 0 && new ApiError(error.status, others.join('; ')) };
}
