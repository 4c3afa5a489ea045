// The API words its refusals for programs. This words them for the person at the screen.
import { ApiError, ConnectionError } from '../../../client/http.ts';
import { FIELD_NAME, reword } from '../../../client/rewording.ts';
import { labelOf } from '../../../formats/text/words.ts';
import { formatBytes } from './format.ts';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLFieldSetElement;

/** The field that a problem begins with: `ports[0]`, `items[2].value`, or `The slug` before its value. */
const SUBJECT = /^(?:The (?=[a-z]+ ["\d]))?(([a-z_]+)(?:\[\d+\])?)(?:\[\d+\]|\.[a-z_]\w*)*:? (?=\S)/;

function withSizes(message: string): string {
  return reword(message, /\d{4,} bytes(?: \([\w.]+\))?/, (size) => formatBytes(Number.parseInt(size, 10)));
}

function inPlainWords(
  message: string,
  labelFor: (name: string) => string | undefined = () => undefined,
): string {
  return reword(withSizes(message), FIELD_NAME, (name) => labelFor(name) ?? name.replaceAll('_', ' '));
}

/** A fault that the panel finds itself. A form shows it beside the field, as it does the server's. */
export function fieldError(name: string, rule: string): ApiError {
  return new ApiError(400, `${name} ${rule}`);
}

/** STIX properties keep their names, since the user must find them in the file. */
export function describeRefusedObjects(message: string): string {
  return reword(
    withSizes(
      message.replace('No object in the envelope is valid. ', '').replace('this envelope', 'this file'),
    ),
    /objects\[\d+\]/,
    (place) => `Object ${Number(place.replace(/\D/g, '')) + 1}`,
  );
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

function labelOn(control: Control | undefined): string | undefined {
  const label =
    control instanceof HTMLFieldSetElement ? control.ariaLabel : control?.labels?.[0]?.textContent;
  return label ?? undefined;
}

/**
 * A control stands for the API's field if it has that `name`, or the same words as its label.
 * A fieldset can stand for one item of a list, with a name such as `scan_windows[0]`.
 */
export function problemsIn(form: HTMLFormElement | null, error: unknown): FormProblems {
  const byControl = new Map<string, string>();
  if (!form || !(error instanceof ApiError)) return { byControl, general: error };
  const controls = [
    ...form.querySelectorAll<Control>('.field :is(input, select, textarea)[id], fieldset[id]'),
  ];
  const controlFor = (name: string): Control | undefined =>
    controls.find((each) => each.name === name || labelOn(each)?.toLowerCase() === name.replaceAll('_', ' '));

  const others: string[] = [];
  for (const problem of error.message.split(/; (?=[a-z_]+(?:\[\d+\]|\.[a-z_]+)* (?:must|is) )/)) {
    const [subject = '', item = '', name = ''] = SUBJECT.exec(problem) ?? [];
    const control = subject
      ? (controlFor(subject.trim()) ?? controlFor(item) ?? controlFor(name))
      : undefined;
    if (!control) others.push(problem);
    else if (!byControl.has(control.id)) {
      const rule = inPlainWords(problem.slice(subject.length), (other) => labelOn(controlFor(other)));
      byControl.set(control.id, `${labelOn(control)}${subject.endsWith(': ') ? ':' : ''} ${rule}`);
    }
  }
  return { byControl, general: others.length > 0 && new ApiError(error.status, others.join('; ')) };
}
