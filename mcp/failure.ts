import { ApiError, ConnectionError } from '../lib/client/http.ts';
import { CallError, PartlyDone, type Tool } from './tool.ts';
import { visible } from './untrusted.ts';

const MAX_REASON_LENGTH = 1000;

const REMEDIES: Record<number, string> = {
  400: 'Nothing changed. Correct the arguments and call again.',
  401: 'The API key no longer works. Ask the user for a new one.',
  403: 'This key may not do that. Ask the user; do not look for another way.',
  404: 'Take ids from the list tools or search.',
  409: 'Nothing changed. Read the present state before calling again.',
  413: 'Send less at a time.',
};

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.entries(value).flat().flatMap(textsIn) : [];
}

/** Masks the quoted values in a server's error that the call did not send, because a target may have written them. */
function withoutStoredText(message: string, sent: string[]): string {
  const own = new Set(sent.map((text) => JSON.stringify(text.trim().toLowerCase())));
  const kept = message.replace(/"(?:[^"\\]|\\.)*"/g, (quoted) =>
    own.has(quoted.toLowerCase()) ? quoted : '"…"',
  );
  return visible(kept.slice(0, MAX_REASON_LENGTH));
}

/** What went wrong and how to fix it. Undefined for a bug in the proxy. */
export function explainFailure(error: unknown, tool: Tool, input: object): string | undefined {
  if (error instanceof CallError) return error.message;
  if (error instanceof PartlyDone) {
    const cause = explainFailure(error.cause, tool, input);
    return cause && `${error.message} As for that step: ${cause}`;
  }
  if (error instanceof ConnectionError)
    return `${visible(error.message)}. Tell the user. A change may have been made, so read before repeating it.`;
  if (!(error instanceof ApiError)) return undefined;
  if (tool.documentField && tool.documentField in input && error.status === 400) {
    // A parser also names elements and keys without quoting them.
    return JSON.stringify({
      error:
        'The content was refused, and nothing changed. Send it whole and unedited, in a supported format.',
      untrusted: { reason: withoutStoredText(error.message, []) },
    });
  }
  const remedy = REMEDIES[error.status] ?? 'Tell the user if it happens again.';
  return `${withoutStoredText(error.message, textsIn(input))}. ${remedy}`;
}
