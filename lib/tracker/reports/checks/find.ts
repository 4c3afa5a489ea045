import { createYielder } from '../../../core/time-slices.ts';
import { reportCheckKinds } from '../../vocabularies.ts';
import type { ReportCall } from '../content/read.ts';
import { offload } from '../tasks.ts';
import { HostFinder } from '../text/host-names.ts';
import { cutProblems } from './cuts.ts';
import { digestOf } from './digest.ts';
import { leftoverCheck, secretCheck } from './left-in-text.ts';
import { mixUpCheck } from './mix-ups.ts';
import { loadOwnHosts } from './own-hosts.ts';
import { readPassage } from './passages.ts';
import { pictureCheck } from './pictures.ts';
import { printedTexts } from './printed-texts.ts';
import type { Checked, Problem, Problems } from './problem.ts';
import { emptyProblems } from './required.ts';
import { DIGEST_LENGTH } from './schemas.ts';
import { scopeCheck } from './scope.ts';
import { templateProblems } from './template.ts';
import { unapprovedProblems, waitingProblems } from './waiting.ts';

/** A longer basis takes too long to sort and hash without a pause. */
const SHORT_BASIS = 5000;

export async function findProblems(call: ReportCall, draft: Checked): Promise<Problems> {
  const { sql, pentest, request } = call;
  const pause = createYielder(request.signal);
  const own = await loadOwnHosts(sql, pentest.id);
  const checks = [
    secretCheck(pause),
    await mixUpCheck(call, own, pause),
    scopeCheck(own, pause),
    leftoverCheck(pause),
    pictureCheck(draft.content, pause),
  ];
  const hostFinder = new HostFinder();
  for (const text of printedTexts(draft, pentest)) {
    const passage = await readPassage(call, text, hostFinder);
    for (const check of checks) await check.read(passage, text);
    await pause();
  }
  const lists: Problem[][] = [];
  for (const check of checks) lists.push(await check.problems());
  lists.push(
    emptyProblems(draft.content),
    await unapprovedProblems(sql, pentest.id),
    await waitingProblems(call, pentest.id),
    cutProblems(draft.content),
    templateProblems(draft),
  );

  const byDigest: Problems = new Map();
  for (const kind of reportCheckKinds)
    for (const list of lists)
      for (const problem of list) {
        if (problem.kind !== kind) continue;
        const { basis, lines = [] } = problem;
        const isShort = basis.length + lines.length <= SHORT_BASIS;
        const digest = isShort ? digestOf(problem) : await offload(call, 'digestOf', { kind, basis, lines });
        byDigest.set(digest.slice(0, DIGEST_LENGTH), problem);
        await pause();
      }
  return byDigest;
}
