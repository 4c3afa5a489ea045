import { createHash } from 'node:crypto';
import { apiClient, signIn } from '../support/tracker.ts';
import { basic, TAXII } from '../taxii/client.ts';
import { clientOf } from '../taxii/v1/client.ts';

/** What to ask a server that holds the recorded data. The credentials open that data and nothing else. */
export interface Questions {
  username: string;
  apiKey: string;
  tracker: string[];
  taxii2: string[];
  taxii1: string[];
}

/** Asking changes this one. */
const withoutUse = (name: string, value: unknown) => (name === 'last_used_at' ? undefined : value);

export async function answersOf(server: { url: string }, questions: Questions) {
  const answers: Record<string, unknown> = {};
  const owner = await signIn(server, questions.username);
  for (const path of questions.tracker) {
    const { status, body, bytes } = await owner.send('GET', path);
    answers[path] = body
      ? { status, body: JSON.parse(bytes.toString(), withoutUse) }
      : { status, sha256: createHash('sha256').update(bytes).digest('hex') };
  }
  const withKey = apiClient(server, { Authorization: `Bearer ${questions.apiKey}` });
  answers['with the API key'] = (await withKey.get('/pentests')).items.map(({ code }) => code);

  for (const path of questions.taxii2) {
    const headers = { Accept: TAXII, Authorization: basic('admin', 'admin-pass') };
    const reply = await fetch(server.url + path, { headers });
    const text = await reply.text();
    // Objects are compared as text, which parsing would round.
    const objects = path.endsWith('/objects/') && text.slice(text.indexOf('['), text.lastIndexOf(']'));
    const body = objects || (path.includes('.txt') ? text : JSON.parse(text));
    answers[path] = { status: reply.status, body };
  }
  for (const collection of questions.taxii1)
    answers[`poll ${collection}`] = (await clientOf(server, 'ann').poll(collection)).blocks;
  return JSON.parse(JSON.stringify(answers).replaceAll(`${server.url}/#`, '/#'));
}
